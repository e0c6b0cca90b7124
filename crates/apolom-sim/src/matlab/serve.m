% Plays the jobs that Apolom posts. It quits after a job that leaves a global variable or a changed environment, so that
% the next gets a fresh MATLAB. It also quits after ten minutes without a job, in case Apolom is gone.
function serve(mailbox)
number = 1;
idle_since = tic;
first_state = lasting_state();
first_random_state = rng;
while ~isfile(fullfile(mailbox, 'quit')) && toc(idle_since) < 600
    job = fullfile(mailbox, sprintf('job_%d', number));
    if isfile(job)
        rng(first_random_state);
        eval(fileread(job));
        if ~isequal(lasting_state(), first_state)
            return
        end
        number = number + 1;
        idle_since = tic;
    else
        pause(0.02);
    end
end
end

function state = lasting_state()
if ispc
    [~, environment] = system('set');
else
    [~, environment] = system('env');
end
state = {environment, who('global')};
end
