% Plays the jobs that Apolom posts. After ten minutes without one it quits, in case Apolom is gone.
function serve(mailbox)
number = 1;
idle_since = tic;
while ~isfile(fullfile(mailbox, 'quit')) && toc(idle_since) < 600
    job = fullfile(mailbox, sprintf('job_%d', number));
    if isfile(job)
        eval(fileread(job));
        number = number + 1;
        idle_since = tic;
    else
        pause(0.02);
    end
end
end
