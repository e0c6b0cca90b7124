function simulate(file, home, logs, stop_time, records_outputs, variables)
[~, model] = fileparts(file);
[folder, search_path, base] = deal(pwd, path, evalin('base', 'who'));
write_status(logs, 'started');
diary(fullfile(logs, 'apolom_console.txt'));
failure = 'unloadable';
try
    % To File writes into the current folder, so the model's own files are found through the path.
    addpath(home);
    cd(logs);
    set_variables([], variables);
    load_system(file);
    failure = 'failed';
    workspace = get_param(model, 'ModelWorkspace');
    set_variables(workspace, variables);
    options = {'ReturnWorkspaceOutputs', 'on', 'SimulationMode', 'normal'};
    if ~isempty(stop_time)
        options = [options, {'StopTime', stop_time}];
    end
    if records_outputs
        options = [options, {'SaveFormat', 'StructureWithTime', 'LimitDataPoints', 'off', 'SaveOutput', 'on', ...
            'OutputSaveName', 'own_outputs', 'SaveState', 'on', 'StateSaveName', 'own_states'}];
    end
    out = sim(model, options{:});
    check_variables(model, workspace, variables);
    if records_outputs
        save_outputs(out);
    end
    status = sprintf('finished %.17g', out.SimulationMetadata.ModelInfo.StopTime);
catch problem
    status = sprintf('%s\n%s', failure, explain(problem));
end
if bdIsLoaded(model)
    close_system(model, 0);
end
for name = reshape(setdiff(evalin('base', 'who'), base), 1, [])
    evalin('base', ['clear ' name{1}]);
end
diary('off');
cd(folder);
path(search_path);
write_status(logs, status);
end

function set_variables(workspace, variables)
for k = 1:size(variables, 1)
    assignin('base', variables{k, :});
    if ~isempty(workspace) && hasVariable(workspace, variables{k, 1})
        assignin(workspace, variables{k, :});
    end
end
end

% A callback that runs as the simulation starts may set a variable again, and a data dictionary hides the base workspace.
function check_variables(model, workspace, variables)
for k = 1:size(variables, 1)
    name = variables{k, 1};
    if hasVariable(workspace, name)
        value = getVariable(workspace, name);
    else
        value = Simulink.data.evalinGlobal(model, name);
    end
    if ~isequal(value, variables{k, 2})
        error('apolom:overwritten', 'The model gave %s another value, in a callback or a data dictionary.', name);
    end
end
end

function save_outputs(out)
for name = reshape(intersect(who(out), {'own_outputs', 'own_states'}), 1, [])
    kept = struct();
    kept.(name{1}) = get(out, name{1});
    % Block names hold the model's name, which differs between a model and its copy.
    if isfield(kept.(name{1}), 'signals')
        for k = 1:numel(kept.(name{1}).signals)
            kept.(name{1}).signals(k).label = sprintf('%s_%d', name{1}, k);
        end
        save([name{1} '.mat'], '-struct', 'kept', '-v7');
    end
end
end

function text = explain(problem)
text = problem.message;
if isprop(problem, 'cause')
    for k = 1:numel(problem.cause)
        text = sprintf('%s\n%s', text, explain(problem.cause{k}));
    end
end
end

function write_status(logs, status)
file = fopen(fullfile(logs, 'apolom_status.txt'), 'w');
fprintf(file, '%s\nend\n', status);
fclose(file);
end
