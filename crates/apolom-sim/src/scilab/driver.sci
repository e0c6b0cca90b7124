// Written by Apolom. Run it with: scilab-adv-cli -nb -quit -f apolom_simulate.sce
// With no display, first set SCI_DISABLE_TK=1 and SCI_JAVA_ENABLE_HEADLESS=1. On Windows, the program is WScilex-cli.
loadXcosLibs();
funcprot(0);

// Xcos explains its failures in dialogs, which nobody is here to close.
function apolom_note(text)
    global apolom_notes
    text = strcat(string(text), " ");
    for tag = ["<html>", "</html>", "<body>", "</body>", "<em>", "</em>", "<br/>"], text = strsubst(text, tag, " "); end
    apolom_notes = [apolom_notes; text];
    mprintf("%s\n", apolom_notes($));
endfunction
function answer = messagebox(varargin), apolom_note(varargin(1)); answer = 1; endfunction
function answer = dialog(varargin), error(strcat(varargin(1), " ")); endfunction
function warnBlockByUID(uid, text), apolom_note([text(:); apolom_mark(uid($))]); endfunction
function hilite_path(path, text, varargin), apolom_note([text(:); apolom_mark(apolom_id_at(path))]); endfunction
function hilite_obj(varargin), endfunction
function unhilite_obj(varargin), endfunction

// Apolom puts the block's path in place of this.
function mark = apolom_mark(uid)
    mark = "";
    if uid <> [] && uid <> "" then mark = "{block " + uid + "}"; end
endfunction

// The blocks inside a masked superblock have no ids, so it stands for them.
function uid = apolom_id_at(path)
    uid = "";
    diagram = apolom_root;
    for index = path
        if typeof(diagram) <> "diagram" || type(index) <> 1 || index > length(diagram.objs) then break; end
        inner = diagram.objs(index);
        if typeof(inner) <> "Block" || isempty(inner.model.uid) then break; end
        uid = inner.model.uid;
        diagram = inner.model.rpar;
    end
endfunction

// Where an expression cannot be evaluated, Xcos quietly runs with the value that was last saved. That is reported, and
// with variables or a set-up it is a failure, since they may then have no effect.
if ~isdef("setvalue") then load("SCI/modules/scicos/macros/scicos_scicos/lib"); end
apolom_setvalue = setvalue;
function varargout = setvalue(varargin)
    varargout = list();
    apolom_results = strcat("apolom_" + string(1:argn(1)), ",");
    execstr("[" + apolom_results + "] = apolom_setvalue(varargin(:)); varargout = list(" + apolom_results + ");");
    if ~varargout(1) && length(varargin) > 3 && varargin(4) <> [] then
        cause = "Xcos cannot evaluate a block with the parameters `" + strcat(varargin(4), "`, `") + "`";
        // A block's dialog is opened by a function whose first argument is the block.
        if isdef("arg1") && typeof(arg1) == "Block" then cause = stripblanks(cause + " " + apolom_mark(arg1.model.uid)); end
        cause = cause + apolom_cause_in(varargin(4));
        cure = "a variable may be missing from the context, `setup` or `variables`";
        if apolom_job.context <> [] || [apolom_job.functions, apolom_job.steps] <> [] then
            apolom_note(cause);
            error(cure);
        end
        global apolom_stale
        apolom_stale = [apolom_stale; cause + ", and uses the values that were last saved; " + cure];
        apolom_note(apolom_stale($));
    end
endfunction

// Where a context script fails, Xcos quietly drops all that it has set, and runs on the values that were last saved.
apolom_script2var = script2var;
function [%values, %failure] = script2var(%script, %outer_values)
    if isempty(%script) then [%values, %failure] = apolom_script2var(%script, %outer_values); return; end
    [%values, %failure] = apolom_script2var([%script(:); "apolom_has_ended = %t;"], %outer_values);
    if ~isfield(%values, "apolom_has_ended") then
        error("a context script fails: " + apolom_error_of(%script, %outer_values));
    end
    %values.apolom_has_ended = null();
    if isequal(%script, apolom_root.props.context) then apolom_refuse_undone(%values); end
endfunction

// The error of the first of a block's parameters that gives one, in brackets.
function %text = apolom_cause_in(%parameters)
    %text = "";
    if type(%parameters) <> 10 || ~isdef("%scicos_context") then return; end
    for %parameter = %parameters(:)'
        %text = apolom_error_of("%value = [" + %parameter + "];", %scicos_context);
        if %text <> "" then %text = " (" + %text + ")"; return; end
    end
endfunction

function %text = apolom_error_of(%script, %outer_values)
    for %name = fieldnames(%outer_values)', execstr(%name + " = %outer_values(%name);"); end
    %text = "";
    if execstr(%script, "errcatch") <> 0 then %text = stripblanks(strcat(lasterror(), " ")); end
endfunction

function apolom_status(folder, lines)
    mputl([lines(:); "end"], folder + "/apolom_status.txt");
endfunction

function line = apolom_first_line(path)
    line = "";
    if isfile(path) then line = strcat([mgetl(path, 1); ""]); end
endfunction

// The folder may have been copied over one in which an older script ran, whose logs must not pass for this job's.
function apolom_leave_ticket(logs, ticket)
    ticket_file = logs + "/apolom_ticket.txt";
    if isfile(ticket_file) then
        for name = matrix(findfiles(logs, "apolom_*.mat"), 1, -1), deletefile(logs + "/" + name); end
    end
    mputl(ticket, ticket_file);
endfunction

// Scilab raises no error when a write fails, as on a full disk. The file remembers it until it is closed.
apolom_mclose = mclose;
function status = mclose(varargin)
  has_failed = %f;
  if length(varargin) == 1 && type(varargin(1)) == 1 && or(file() == varargin(1)(1)) then
    has_failed = merror(varargin(1)(1)) <> 0;
  end
  status = apolom_mclose(varargin(:));
  if has_failed then
    global apolom_has_lost_data
    apolom_has_lost_data = %t;
  end
endfunction

function fd = apolom_open_log(name, rows)
    fd = mopen(getenv("APOLOM_LOGS") + "/" + name + ".mat", "wb");
    mput([0, rows, 0, 0, 4], "il", fd);
    mput([ascii("sig"), 0], "uc", fd);
endfunction

function apolom_close_log(fd, rows)
    samples = (mtell(fd) - 24) / 8 / rows;
    mseek(8, fd); mput(samples, "il", fd); mclose(fd);
endfunction

// Stands in for a scope, and logs what that would have drawn.
function b = apolom_scope(b, flag)
    if flag == 2 || flag == 5 then
        global apolom_scopes
        row = scicos_time();
        for u = b.inptr, row = [row; real(double(u(:))); imag(double(u(:)))]; end
        k = curblock();
        if flag == 2 then
            if apolom_scopes(k) == 0 then apolom_scopes(k) = apolom_open_log(b.label, size(row, 1)); end
            mput(row, "dl", apolom_scopes(k));
        elseif apolom_scopes(k) <> 0 then
            apolom_close_log(apolom_scopes(k), size(row, 1));
        end
    end
endfunction

// When the END block k will end the run. That is NaN unless its own event is all that sets it off, as in ENDBLK.
function time = apolom_exit_time(sim, state, k)
    time = %nan;
    event = sim.clkptr(k);
    if event == sim.clkptr(k + 1) || state.evtspt(event) < 0 then return; end
    activations = find(sim.ordclk(:, 1) == k);
    if activations <> [] && and(activations >= sim.ordptr(event) & activations < sim.ordptr(event + 1)) then
        time = state.tevts(event);
    end
endfunction

// scicos_simulate neither says when a run ended nor closes one that halts, so this wraps the solver that it calls.
apolom_solver = scicosim;
function [state, t] = scicosim(state, from, to, sim, phase, tolerances)
    global apolom_end apolom_scopes
    if phase == "start" && apolom_job.compilation == "keep" then apolom_keep(apolom_loaded, scs_m, %cpr); end
    exit_times = %inf;
    for k = 1:length(sim.funs)
        name = sim.funs(k);
        if type(name) == 10 then
            if name == "scicosexit" then exit_times($ + 1) = apolom_exit_time(sim, state, k); end
            if apolom_job.records && or(name == ["trash", "tows_c"]) && sim.inpptr(k + 1) > sim.inpptr(k) then
                nesting = %cpr.corinv(k);
                sim.funs(k) = "apolom_scope";
                sim.funtyp(k) = 5;
                sim.labels(k) = "own_scope_" + strcat(string(nesting(:)'), "_");
            end
        end
    end
    if phase == "start" then apolom_scopes = zeros(length(sim.funs), 1); end
    sim = apolom_with_compiled_dumpers(sim);
    [state, t] = apolom_solver(state, from, to, sim, phase, tolerances);
    if phase == "run" then
        // An END block sets the clock to the final time, so `t` is then not the true end.
        if ~or(isnan(exit_times)) then apolom_end = msprintf(" %.17g", min([t; exit_times])); end
        if apolom_job.records && state.x <> [] then
            fd = apolom_open_log("own_final_state", 1 + size(state.x, "*"));
            mput([t; gsort(state.x(:))], "dl", fd);
            apolom_close_log(fd, 1 + size(state.x, "*"));
        end
        if to - t >= tolerances(3) then apolom_solver(state, t, t, sim, "finish", tolerances); end
    end
endfunction

function diagram = apolom_load(path)
    // The reader of plain XML takes a path with an accent for a broken address.
    if convstr(fileext(path)) == ".xcos" then
        copyfile(path, TMPDIR + "/model.xcos");
        path = TMPDIR + "/model.xcos";
    end
    diagram = xcosDiagramToScilab(path);
endfunction

function apolom_play(scs_m)
    %ll = struct();
    apolom_root = scs_m;
    if apolom_job.support <> [] then execstr(apolom_job.support); end
    if apolom_job.compilation <> "once" then scicos_workspace_init = apolom_make_workspace; end
    if apolom_job.compilation == "retune" then
        do_eval = apolom_evaluate_changes;
        newparameters = list();
    end
    scicos_simulate(scs_m, list(), struct(), "nw");
endfunction

// The job has these fields, of which any but the paths may be []:
//   model, home, logs   the diagram's file, the folder that it runs in, and that for its logs
//   ticket              what to leave beside the status, or ""
//   stop                the final time, in place of the diagram's own
//   records             whether to log what the scopes would show
//   support, context    the dumpers' code, and a script in place of the diagram's context
//   functions           the function files on the path
//   folder, steps       where the set-up runs, and its files
//   assignments         code that sets the variables
//   guarded             the name and value of each variable that the set-up must not change
//   watched             the other names that the blocks read, to which the set-up may give values
//   compilation         "once", "keep" it for later jobs, or "retune" the one that was kept
//   changes             for "retune": the id of each block to evaluate again, with its old and its new parameters
function apolom_simulate(apolom_job)
    // Each job starts as the first would, whatever ran before it.
    global apolom_kept
    apolom_earlier = apolom_kept;
    clearglobal();
    global apolom_kept apolom_notes apolom_end apolom_stale
    if apolom_job.compilation == "retune" && ~isstruct(apolom_earlier) then apolom_job.compilation = "once"; end
    if apolom_job.compilation == "retune" then apolom_kept = apolom_earlier; end
    apolom_end = "";
    rand("uniform"); rand("seed", 0); grand("setgen", "mt"); grand("setsd", 5489);
    apolom_status(apolom_job.logs, "started");
    if apolom_job.ticket <> "" then apolom_leave_ticket(apolom_job.logs, apolom_job.ticket); end
    apolom_diary = diary(apolom_job.logs + "/apolom_console.txt");
    setenv("APOLOM_LOGS", apolom_job.logs);
    apolom_open_files = file();
    apolom_failure = "unloadable";
    try
        chdir(apolom_job.home);
        if apolom_job.compilation == "retune" then
            apolom_loaded = apolom_kept.loaded;
        else
            apolom_loaded = apolom_load(apolom_job.model);
        end
        apolom_diagram = apolom_loaded;
        if apolom_job.stop <> [] then apolom_diagram.props.tf = apolom_job.stop; end
        if apolom_job.context <> [] then apolom_diagram.props.context = apolom_job.context; end
        apolom_failure = "failed";
        apolom_load_path_and_play();
        global apolom_has_lost_data apolom_end apolom_stale apolom_slow_note
        if apolom_end_compiled_logs() || apolom_has_lost_data <> [] then
            error("a log could not be written whole; the disk may be full");
        end
        apolom_lines = ["finished" + apolom_end; apolom_stale; apolom_slow_note];
    catch
        apolom_error = lasterror();
        apolom_end_compiled_logs();
        // A failure leaves the logs open, with their last samples unwritten. Scilab also still lists a file that it
        // has failed to close, and crashes on closing that again.
        global apolom_notes apolom_has_lost_data
        if apolom_has_lost_data == [] then
            for apolom_file = matrix(setdiff(file(), apolom_open_files), 1, -1), apolom_mclose(apolom_file); end
        end
        apolom_lines = [apolom_failure; apolom_error(:); apolom_notes];
        if apolom_current_step() <> [] then apolom_lines($ + 1) = "(in the set-up, " + apolom_current_step() + ")"; end
    end
    diary(apolom_diary, "close");
    apolom_status(apolom_job.logs, apolom_lines);
endfunction
