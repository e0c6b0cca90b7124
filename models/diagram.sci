// Helpers for the scripts that build the Xcos examples. Blocks are named by their labels.

loadXcosLibs();

function d = place(d, label, block, x, y, size_)
    block.graphics.orig = [x, y];
    block.graphics.sz = size_;
    block.graphics.id = label;
    d.objs($ + 1) = block;
endfunction

function d = add(d, label, kind, exprs, x, y)
    execstr("block = " + kind + "(""define"")");
    if exprs <> [] then block.graphics.exprs = exprs; end
    select kind
    case "SUMMATION" then block = with_ports(block, size(evstr(exprs(2)), "*"), 1); size_ = [40, 60];
    case "PRODUCT" then block = with_ports(block, size(evstr(exprs(1)), "*"), 1); size_ = [40, 60];
    case "EXPRESSION" then block = with_ports(block, evstr(exprs(1)), 1); size_ = [120, 60];
    case "IN_f" then block.model.ipar = evstr(exprs(1)); size_ = [20, 20];
    case "OUT_f" then block.model.ipar = evstr(exprs(1)); size_ = [20, 20];
    case "FROM" then block.model.opar = list(exprs(1)); size_ = [40, 20];
    case "GOTO" then block.model.opar = list(exprs(1)); size_ = [40, 20];
    else size_ = [40, 40];
    end
    d = place(d, label, block, x, y, size_);
endfunction

function block = with_ports(block, inputs, outputs)
    for field = ["in", "in2", "intyp"], block.model(field) = repmat(block.model(field)(1), inputs, 1); end
    for field = ["out", "out2", "outtyp"], block.model(field) = repmat(block.model(field)(1), outputs, 1); end
    block.graphics.pin = zeros(inputs, 1);
    block.graphics.pout = zeros(outputs, 1);
    block.graphics.in_implicit = repmat("E", inputs, 1);
    block.graphics.out_implicit = repmat("E", outputs, 1);
endfunction

function d = add_subsystem(d, label, inside, inputs, x, y)
    block = with_ports(SUPER_f("define"), inputs, 1);
    block.model.rpar = inside;
    d = place(d, label, block, x, y, [80, 30 * max(inputs, 2)]);
endfunction

function index = labelled(d, label)
    for index = 1:length(d.objs)
        if typeof(d.objs(index)) == "Block" && d.objs(index).graphics.id == label then return; end
    end
    error("no block " + label);
endfunction

function d = join(d, from, to, kind)
    d.objs($ + 1) = scicos_link(from = [from, 0], to = [to, 1], ct = [kind, kind], xx = [0; 0], yy = [0; 0]);
endfunction

// A line from the block's output to each pair of label and input that follows.
function d = wire(d, source, varargin)
    from = [labelled(d, source), 1];
    graphics = d.objs(from(1)).graphics;
    for k = 1:2:length(varargin)
        if k + 2 < length(varargin) then
            d = place(d, "", SPLIT_f("define"), graphics.orig(1) + graphics.sz(1) + 10 + 5 * k, ..
                graphics.orig(2) + graphics.sz(2) / 2 - 3, [7, 7]);
            split = length(d.objs);
            d = join(d, from, [split, 1], 1);
            d = join(d, [split, 1], [labelled(d, varargin(k)), varargin(k + 1)], 1);
            from = [split, 2];
        else
            d = join(d, from, [labelled(d, varargin(k)), varargin(k + 1)], 1);
        end
    end
endfunction

// A unit delay. Xcos keeps all SampleCLK blocks of one period in step.
function d = add_delay(d, label, initial, period, x, y)
    d = add(d, label, "DOLLAR_f", [initial; "0"], x, y);
    d = add(d, label + " clock", "SampleCLK", [period; "0"], x, y - 70);
    d = join(d, [length(d.objs), 1], [length(d.objs) - 1, 1], -1);
endfunction

function save_diagram(d, file, final_time, context)
    d.props.tf = final_time;
    d.props.context = context;
    xcosDiagramToScilab(file, d);
endfunction
