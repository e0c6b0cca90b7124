// Builds cars.zcos: scilab-adv-cli -nb -quit -f build.sce
here = get_absolute_file_path("build.sce");
exec(here + "../diagram.sci", -1);

// Adds a state, and the block "Next NAME" that works out its next value from so many inputs. The first is the state.
function d = add_state(d, name, initial, inputs, formula, x, y)
    d = add(d, "Next " + name, "EXPRESSION", [string(inputs); formula; "0"], x, y - 10);
    d = add_delay(d, name, initial, "0.02", x + 200, y);
endfunction

d = add(add(scicos_diagram(), "throttle", "IN_f", "1", 20, 110), "brake", "IN_f", "2", 20, 150);
d = add_state(d, "speed", "0", 3, "u1 + 0.02 * (-u2 - u3 * u1)", 100, 100);
d = add(add_state(d, "place", "0", 2, "u1 + 0.02 * u2", 420, 100), "y", "OUT_f", "1", 740, 110);
d = wire(wire(wire(d, "throttle", "Next speed", 2), "brake", "Next speed", 3), "Next speed", "speed", 1);
d = wire(wire(d, "speed", "Next speed", 1, "Next place", 2), "Next place", "place", 1);
leader = wire(d, "place", "Next place", 1, "y", 1);

// The mode is 0 for keeping the speed, 1 for chasing and 2 for braking.
function d = follower(start)
    d = add(add(scicos_diagram(), "ahead", "IN_f", "1", 20, 130), "Gap", "SUMMATION", ["1"; "[1;-1]"; "0"], 80, 100);
    modes = "(u1 == 0) * ((u2 >= 15) + 2 * (u2 <= 5)) + (u1 == 1) * (u2 > 10) + (u1 == 2) * (2 - (u2 >= 20))";
    d = add_state(d, "mode", "0", 2, modes, 180, 100);
    d = add_state(d, "speed", "0", 2, "u1 + 0.02 * ((u2 == 1) - u1 * (u2 == 2))", 180, 260);
    d = add_state(d, "place", start, 3, "u1 + 0.02 * u2 * (1 - 2 * (u3 > 0))", 500, 260);
    d = wire(wire(add(d, "y", "OUT_f", "1", 820, 270), "ahead", "Gap", 2), "Gap", "Next mode", 2);
    d = wire(wire(d, "Next mode", "mode", 1, "Next speed", 2, "Next place", 3), "mode", "Next mode", 1);
    d = wire(wire(d, "Next speed", "speed", 1), "speed", "Next speed", 1, "Next place", 2);
    d = wire(wire(d, "Next place", "place", 1), "place", "Gap", 1, "Next place", 1, "y", 1);
endfunction

d = add(add(scicos_diagram(), "Throttle", "CONST_m", "0.3", 20, 20), "Brake", "CONST_m", "0.3", 20, 90);
d = wire(wire(add_subsystem(d, "Car 1", leader, 2, 110, 45), "Throttle", "Car 1", 1), "Brake", "Car 1", 2);
for k = 2:5
    name = "Car " + string(k);
    d = wire(add_subsystem(d, name, follower(string(10 * k - 10)), 1, 130 * k - 20, 45), "Car " + string(k - 1), name, 1);
end
d = wire(add(d, "End", "TRASH_f", [], 760, 55), "Car 5", "End", 1);
save_diagram(d, here + "cars.zcos", 100, []);
