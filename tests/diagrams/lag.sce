// Builds lag.zcos. Run it in this folder. The result is committed, since headless Scilab does not always manage to save.
exec("../../models/diagram.sci", -1);
d = add(add(scicos_diagram(), "One", "CONST_m", "1", 0, 0), "Lag", "CLR", ["1"; "1+s"], 100, 0);
d = add(d, "Table", "CONST_m", "[1 2 3; 4 5 6]", 0, 100);
d.objs($).model.out = 2; d.objs($).model.out2 = 3;
save_diagram(wire(d, "One", "Lag", 1), "lag.zcos", 3, []);
