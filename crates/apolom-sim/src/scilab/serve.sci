// Notes that a model has changed the environment, which Scilab has no way to list.
apolom_setenv = setenv;
function status = setenv(name, value)
    global apolom_has_set_environment
    if name <> "APOLOM_LOGS" then apolom_has_set_environment = %t; end
    status = apolom_setenv(name, value);
endfunction

// What a job can leave to the next in the same Scilab, apart from what apolom_simulate resets.
function state = apolom_lasting_state()
    global apolom_has_set_environment
    // Xcos makes the two folders in every run, and the driver the file.
    temporary_files = setdiff(listfiles(TMPDIR), ["Workspace"; "modelica"; "model.xcos"]);
    state = list(apolom_has_set_environment, temporary_files, ieee(), format());
endfunction

// Plays the jobs that Apolom posts. It quits after a job that leaves something behind, so that the next gets a fresh
// Scilab. It also quits after ten minutes without a job, in case Apolom is gone.
function apolom_serve(apolom_mailbox)
    apolom_number = 1;
    apolom_idle_ms = 0;
    apolom_first_state = apolom_lasting_state();
    while ~isfile(apolom_mailbox + "/quit") && apolom_idle_ms < 600000
        apolom_job_file = apolom_mailbox + msprintf("/job_%d", apolom_number);
        if isfile(apolom_job_file) then
            execstr(mgetl(apolom_job_file));
            if ~isequal(apolom_lasting_state(), apolom_first_state) then break; end
            apolom_number = apolom_number + 1;
            apolom_idle_ms = 0;
        else
            // The next job mostly comes at once.
            apolom_pause_ms = min(1 + floor(apolom_idle_ms / 50), 10);
            sleep(apolom_pause_ms);
            apolom_idle_ms = apolom_idle_ms + apolom_pause_ms;
        end
    end
endfunction

// For a script with several jobs: whether to play the one with these logs. One that has finished is not played again.
function is_due = apolom_is_due(logs, ticket, first_state)
    status = apolom_first_line(logs + "/apolom_status.txt");
    is_due = part(status, 1:8) <> "finished" || apolom_first_line(logs + "/apolom_ticket.txt") <> ticket;
    if is_due && ~isequal(apolom_lasting_state(), first_state) then
        mprintf("An earlier case has left something in this Scilab. Run the script again for %s\n", logs);
        is_due = %f;
    end
endfunction
