// Builds lorenz.zcos: scilab-adv-cli -nb -quit -f build.sce
here = get_absolute_file_path("build.sce");
exec(here + "../diagram.sci", -1);

// Adds one Euler step to a diagram that computes a slope.
function d = stepped(d, initial)
    d = add(d, "Step", "GAINBLK", ["dt"; "0"], 380, 130);
    d = add(d, "Next", "SUMMATION", ["1"; "[1;1]"; "0"], 470, 100);
    d = add_delay(d, "State", initial, "0.001", 560, 110);
    d = add(d, "Out", "OUT_f", "1", 650, 120);
    d = wire(wire(d, "Slope", "Step", 1), "Step", "Next", 2);
    d = wire(wire(d, "Next", "State", 1), "State", "Out", 1);
endfunction

d = add(add(scicos_diagram(), "x", "IN_f", "1", 20, 60), "y", "IN_f", "2", 20, 160);
d = add(d, "Difference", "SUMMATION", ["1"; "[1;-1]"; "0"], 160, 120);
d = stepped(add(d, "Slope", "GAINBLK", ["-sigma"; "0"], 280, 130), "x0");
d = wire(wire(d, "x", "Difference", 1, "Next", 1), "y", "Difference", 2);
X = wire(d, "Difference", "Slope", 1);

d = add(add(add(scicos_diagram(), "x", "IN_f", "1", 20, 140), "y", "IN_f", "2", 20, 60), "z", "IN_f", "3", 20, 245);
d = add(add(d, "xz", "PRODUCT", "[1;1]", 160, 210), "Rho", "GAINBLK", ["rho"; "0"], 160, 130);
d = stepped(add(d, "Slope", "SUMMATION", ["1"; "[-1;1;-1]"; "0"], 280, 120), "1");
d = wire(wire(wire(d, "x", "xz", 1, "Rho", 1), "y", "Slope", 1, "Next", 1), "z", "xz", 2);
Y = wire(wire(d, "Rho", "Slope", 2), "xz", "Slope", 3);

d = add(add(add(scicos_diagram(), "x", "IN_f", "1", 20, 265), "y", "IN_f", "2", 20, 315), "z", "IN_f", "3", 20, 60);
d = add(add(d, "Eight", "CONST_m", "8", 80, 115), "Three", "CONST_m", "3", 80, 185);
d = add(add(d, "Decay", "PRODUCT", "[1;1;-1]", 180, 105), "xy", "PRODUCT", "[1;1]", 180, 260);
d = stepped(add(d, "Slope", "SUMMATION", ["1"; "[-1;1]"; "0"], 280, 120), "1");
d = wire(wire(wire(d, "x", "xy", 1), "y", "xy", 2), "z", "Decay", 1, "Next", 1);
d = wire(wire(d, "Eight", "Decay", 2), "Three", "Decay", 3);
Z = wire(wire(d, "Decay", "Slope", 1), "xy", "Slope", 2);

d = scicos_diagram();
equations = list(X, Y, Z);
tags = ["x", "y", "z"];
for k = 1:3
    [label, inputs, top] = (convstr(tags(k), "u"), min(k + 1, 3), 130 * k - 110);
    d = add_subsystem(d, label, equations(k), inputs, 120, top);
    d = wire(add(d, "to " + tags(k), "GOTO", [tags(k); "1"], 260, top + 15 * inputs - 10), label, "to " + tags(k), 1);
    for input = 1:inputs
        from = tags(input) + " for " + label;
        d = wire(add(d, from, "FROM", tags(input), 20, top + 30 * input - 25), from, label, input);
    end
end
save_diagram(d, here + "lorenz.zcos", 2, ["sigma = 10"; "rho = 28"; "dt = 0.001"; "x0 = 2"]);
