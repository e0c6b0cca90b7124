/* A first-order lag, y' = (gain * u - y) / 0.5 s, as an FMI 2.0 co-simulation unit. */
#include <math.h>
#include <stdlib.h>

#include "fmi2FunctionTypes.h"

enum { INPUT, OUTPUT, GAIN, VARIABLE_COUNT };

fmi2Component fmi2Instantiate(fmi2String name, fmi2Type type, fmi2String guid, fmi2String resources,
                              const fmi2CallbackFunctions *callbacks, fmi2Boolean visible, fmi2Boolean logging) {
    double *values = calloc(VARIABLE_COUNT, sizeof *values);
    values[GAIN] = 1;
    return values;
}

fmi2Status fmi2GetReal(fmi2Component unit, const fmi2ValueReference which[], size_t count, fmi2Real values[]) {
    for (size_t index = 0; index < count; index++) values[index] = ((double *)unit)[which[index]];
    return fmi2OK;
}

fmi2Status fmi2SetReal(fmi2Component unit, const fmi2ValueReference which[], size_t count, const fmi2Real values[]) {
    for (size_t index = 0; index < count; index++) ((double *)unit)[which[index]] = values[index];
    return fmi2OK;
}

fmi2Status fmi2DoStep(fmi2Component unit, fmi2Real time, fmi2Real step, fmi2Boolean is_final) {
    double *values = unit;
    values[OUTPUT] += (values[GAIN] * values[INPUT] - values[OUTPUT]) * (1 - exp(-step / 0.5));
    return fmi2OK;
}

fmi2Status fmi2SetupExperiment(fmi2Component unit, fmi2Boolean has_tolerance, fmi2Real tolerance, fmi2Real start,
                               fmi2Boolean has_stop, fmi2Real stop) { return fmi2OK; }
fmi2Status fmi2EnterInitializationMode(fmi2Component unit) { return fmi2OK; }
fmi2Status fmi2ExitInitializationMode(fmi2Component unit) { return fmi2OK; }
fmi2Status fmi2Terminate(fmi2Component unit) { return fmi2OK; }
void fmi2FreeInstance(fmi2Component unit) { free(unit); }

/* The standard wants every function to be there. */
#define UNSUPPORTED(name) fmi2Status name(void) { return fmi2Error; }
UNSUPPORTED(fmi2SetDebugLogging) UNSUPPORTED(fmi2Reset) UNSUPPORTED(fmi2CancelStep)
UNSUPPORTED(fmi2GetInteger) UNSUPPORTED(fmi2GetBoolean) UNSUPPORTED(fmi2GetString)
UNSUPPORTED(fmi2SetInteger) UNSUPPORTED(fmi2SetBoolean) UNSUPPORTED(fmi2SetString)
UNSUPPORTED(fmi2GetFMUstate) UNSUPPORTED(fmi2SetFMUstate) UNSUPPORTED(fmi2FreeFMUstate)
UNSUPPORTED(fmi2SerializedFMUstateSize) UNSUPPORTED(fmi2SerializeFMUstate) UNSUPPORTED(fmi2DeSerializeFMUstate)
UNSUPPORTED(fmi2GetDirectionalDerivative) UNSUPPORTED(fmi2SetRealInputDerivatives) UNSUPPORTED(fmi2GetRealOutputDerivatives)
UNSUPPORTED(fmi2GetStatus) UNSUPPORTED(fmi2GetRealStatus) UNSUPPORTED(fmi2GetIntegerStatus)
UNSUPPORTED(fmi2GetBooleanStatus) UNSUPPORTED(fmi2GetStringStatus)
const char *fmi2GetTypesPlatform(void) { return fmi2TypesPlatform; }
const char *fmi2GetVersion(void) { return "2.0"; }
