# Instruments, simulates and checks one model. It simulates only when the logs are out of date.
MODEL ?= boiler.zcos
COPY = $(basename $(MODEL))_instrumented$(suffix $(MODEL))

# Checking is quick, and a spec may import others, so it is done every time. The report stays when it fails.
.PHONY: check
check: logs.stamp
	apolom check spec.trio logs --junit report.xml

logs.stamp: $(COPY)
	apolom simulate $< --out logs
	touch $@

# The depfile lists the copy's inputs.
$(COPY):
	instrument $(MODEL) --map mapping.toml -o $@ --depfile $@.d

-include $(COPY).d
