% Each To File block logs the variable `critical`. Like an InitFcn callback, this resets one that is negative.
function out = sim(model, varargin)
global loaded
options = struct('StopTime', '10');
for k = 1:2:numel(varargin)
    options.(varargin{k}) = varargin{k + 1};
end
assert(bdIsLoaded(model) && strcmp(options.ReturnWorkspaceOutputs, 'on'));
time = 0:str2double(options.StopTime);
value = evalin('base', 'critical');
assignin('base', 'critical', abs(value));
for log = regexp(fileread(loaded), 'Filename\s+"([^"]+)"\s+MatrixName\s+"([^"]+)"', 'tokens')
    kept = struct(log{1}{2}, [time; value + 0 * time]);
    save('-v4', log{1}{1}, '-struct', 'kept');
end
out = SimulationOutput();
out.SimulationMetadata.ModelInfo.StopTime = time(end);
if isfield(options, 'OutputSaveName')
    signals = struct('values', value * time', 'dimensions', 1, 'label', '', 'blockName', [model '/Out1']);
    out.logged.(options.OutputSaveName) = struct('time', time', 'signals', signals);
end
end
