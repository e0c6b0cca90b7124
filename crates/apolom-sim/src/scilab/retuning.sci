// Reuses a compiled diagram. The global apolom_kept holds it as it was before its first step, and is never changed.

// Called as the solver starts. Blocks can write to their parameters, so what it is given is kept as plain numbers.
function apolom_keep(loaded, evaluated, compiled)
    global apolom_kept
    parts = list(compiled.sim, compiled.state);
    if execstr("frozen = var2vec(parts); is_whole = isequal(vec2var(frozen), parts);", "errcatch") == 0 && is_whole then
        apolom_kept = struct("loaded", loaded, "evaluated", evaluated, "compiled", compiled, "frozen", frozen);
    end
endfunction

// All that this does for a diagram without a set-up, after looking at every variable in vain.
function apolom_make_workspace()
    mkdir(TMPDIR + "/Workspace/");
endfunction

// Stands in for do_eval. It takes the long way unless each changed block proves to differ in its values alone.
apolom_do_eval = do_eval;
function [scs_m, cpr, needcompile, ok] = apolom_evaluate_changes(scs_m, cpr, %scicos_context)
    global apolom_notes apolom_stale
    do_eval = apolom_do_eval;
    needcompile = 4;
    ok = execstr("cpr = apolom_retuned(%scicos_context);", "errcatch") == 0 && apolom_notes == [];
    if ok then
        needcompile = 0;
    else
        apolom_notes = [];
        apolom_stale = [];
        apolom_settings = scs_m.props;
        scs_m = apolom_load(apolom_job.model);
        scs_m.props = apolom_settings;
        [scs_m, cpr, needcompile, ok] = do_eval(scs_m, list(), %scicos_context);
    end
endfunction

function apolom_require(condition)
    if ~condition then error("the diagram must be compiled again"); end
endfunction

function apolom_cpr = apolom_retuned(apolom_values)
    global apolom_kept
    [apolom_sim, apolom_state] = vec2var(apolom_kept.frozen)(:);
    apolom_cpr = apolom_kept.compiled;
    for apolom_change = apolom_job.changes
        apolom_k = find(apolom_sim.uids == apolom_change(1));
        apolom_require(length(apolom_k) == 1 && apolom_sim.funtyp(apolom_k) >= 0 && apolom_sim.funtyp(apolom_k) < 10000);
        apolom_path = apolom_cpr.corinv(apolom_k);
        apolom_new = apolom_evaluated_at(apolom_kept.loaded, apolom_path, apolom_values, apolom_change(2), apolom_change(3));
        apolom_old = apolom_kept.evaluated(get_subobj_path(apolom_path)).model;
        [apolom_sim, apolom_state] = apolom_patch(apolom_sim, apolom_state, apolom_k, apolom_old, apolom_new);
    end
    apolom_cpr.sim = apolom_sim;
    apolom_cpr.state = apolom_state;
endfunction

// The model of the block at a path, with other answers to its dialog. The names are such that they hide no variable.
function %model = apolom_evaluated_at(%diagram, %path, %values, %old, %new)
    for %index = matrix(%path(1:$ - 1), 1, -1)
        %outer = %diagram.objs(%index).model;
        apolom_require(isequal(%outer.sim, "super"));
        %diagram = %outer.rpar;
        %values = script2var(%diagram.props.context, %values);
    end
    %block = %diagram.objs(%path($));
    %answers = %block.graphics.exprs;
    %count = size(%answers, "*");
    apolom_require(type(%answers) == 10 && min(size(%answers)) == 1 && isequal(%answers(:), %old(1:%count)));
    apolom_require(isequal(%old(%count + 1:$), %new(%count + 1:$)));
    %block.graphics.exprs = matrix(%new(1:%count), size(%answers));
    [%diagram, %unused, %unused, %is_evaluated] = do_eval(scicos_diagram(objs = list(%block)), list(), %values);
    apolom_require(%is_evaluated);
    %model = %diagram.objs(1).model;
endfunction

// Puts the values of the model `new` where those of `old` are, in block k. The compiler has only copied these.
function [sim, state] = apolom_patch(sim, state, k, old, new)
    for field = ["sim", "in", "in2", "intyp", "out", "out2", "outtyp", "evtin", "evtout", "blocktype", "firing", ..
        "dep_ut", "label", "nzcross", "nmode", "equations"]
        apolom_require(isequal(old(field), new(field)));
    end
    apolom_require(length(old.state) == length(new.state) && length(old.dstate) == length(new.dstate));
    [sim.rpar, sim.rpptr] = apolom_replace_numbers(sim.rpar, sim.rpptr, k, old.rpar, new.rpar);
    [sim.ipar, sim.ipptr] = apolom_replace_numbers(sim.ipar, sim.ipptr, k, old.ipar, new.ipar);
    state.x = apolom_replace_numbers(state.x, sim.xptr, k, old.state, new.state);
    state.z = apolom_replace_numbers(state.z, sim.zptr, k, old.dstate, new.dstate);
    sim.opar = apolom_replace_objects(sim.opar, sim.opptr, k, old.opar, new.opar);
    state.oz = apolom_replace_objects(state.oz, sim.ozptr, k, old.odstate, new.odstate);
endfunction

// `starts` says where each block's part of the values begins.
function [values, starts] = apolom_replace_numbers(values, starts, k, old, new)
    if type(old) <> 1 || ~isequal(values(starts(k):starts(k + 1) - 1), old(:)) then
        apolom_require(isequal(old, new));
        return;
    end
    apolom_require(type(new) == 1 && isreal(new));
    values = [values(1:starts(k) - 1); new(:); values(starts(k + 1):$)];
    starts(k + 1:$) = starts(k + 1:$) + length(new) - length(old);
endfunction

function values = apolom_replace_objects(values, starts, k, old, new)
    if isequal(old, new) then return; end
    apolom_require(length(old) == length(new) && length(old) == starts(k + 1) - starts(k));
    for j = 1:length(old)
        apolom_require(isequal(values(starts(k) + j - 1), old(j)));
        apolom_require(typeof(old(j)) == typeof(new(j)) && isequal(size(old(j)), size(new(j))));
        values(starts(k) + j - 1) = new(j);
    end
endfunction
