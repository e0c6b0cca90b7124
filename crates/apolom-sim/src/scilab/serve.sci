// Plays the jobs that Apolom posts. After ten minutes without one it quits, in case Apolom is gone.
function apolom_serve(apolom_mailbox)
    apolom_number = 1;
    apolom_idle_ms = 0;
    while ~isfile(apolom_mailbox + "/quit") && apolom_idle_ms < 600000
        apolom_job = apolom_mailbox + msprintf("/job_%d", apolom_number);
        if isfile(apolom_job) then
            execstr(mgetl(apolom_job));
            apolom_number = apolom_number + 1;
            apolom_idle_ms = 0;
        else
            sleep(5);
            apolom_idle_ms = apolom_idle_ms + 5;
        end
    end
endfunction
