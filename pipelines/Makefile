# Instruments, simulates and checks one model, and redoes only what is out of date.
MODEL ?= boiler.zcos
COPY = $(basename $(MODEL))_instrumented$(suffix $(MODEL))

# A report of a failed check must not look up to date.
.DELETE_ON_ERROR:

report.xml: spec.trio logs.stamp
	apolom check spec.trio logs --junit $@

logs.stamp: $(COPY)
	apolom simulate $< --out logs
	touch $@

# The depfile lists the copy's inputs.
$(COPY):
	instrument $(MODEL) --map mapping.toml -o $@ --depfile $@.d

-include $(COPY).d
