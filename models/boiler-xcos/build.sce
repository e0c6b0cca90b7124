// Builds boiler.zcos: scilab-adv-cli -nb -quit -f build.sce
here = get_absolute_file_path("build.sce");
exec(here + "../diagram.sci", -1);

d = add(add(scicos_diagram(), "heat", "IN_f", "1", 20, 105), "relief", "IN_f", "2", 20, 155);
d = add(d, "Net", "SUMMATION", ["1"; "[1;-1]"; "0"], 100, 100);
d = add(d, "Expansion", "GAINBLK", ["0.1"; "0"], 190, 110);
d = add(d, "Next", "SUMMATION", ["1"; "[1;1]"; "0"], 280, 115);
d = add(add_delay(d, "Pressure", "8", "0.2", 370, 125), "pressure", "OUT_f", "1", 480, 135);
d = wire(wire(wire(d, "heat", "Net", 1), "relief", "Net", 2), "Net", "Expansion", 1);
vessel = wire(wire(wire(d, "Expansion", "Next", 1), "Next", "Pressure", 1), "Pressure", "Next", 2, "pressure", 1);

d = add(add(scicos_diagram(), "alarm", "IN_f", "1", 20, 110), "control", "OUT_f", "1", 320, 110);
d = add_delay(add_delay(d, "Sensor lag", "0", "0.2", 100, 100), "Valve lag", "0", "0.2", 210, 100);
controller = wire(wire(wire(d, "alarm", "Sensor lag", 1), "Sensor lag", "Valve lag", 1), "Valve lag", "control", 1);

d = add_subsystem(add(scicos_diagram(), "Burner", "CONST_m", "heat", 20, 35), "Boiler", vessel, 2, 130, 40);
d = add(add(d, "Critical level", "CONST_m", "10", 200, 140), "Alarm", "RELATIONALOP", ["4"; "0"; "1"], 300, 60);
d = add(add_subsystem(d, "Controller", controller, 1, 400, 50), "Valve", "GAINBLK", ["valve"; "0"], 540, 60);
d = add(add(d, "to relief", "GOTO", ["relief"; "1"], 630, 70), "relief", "FROM", "relief", 20, 110);
d = wire(wire(wire(d, "Burner", "Boiler", 1), "relief", "Boiler", 2), "Boiler", "Alarm", 1);
d = wire(wire(wire(d, "Critical level", "Alarm", 2), "Alarm", "Controller", 1), "Controller", "Valve", 1);
save_diagram(wire(d, "Valve", "to relief", 1), here + "boiler.zcos", 20, ["heat = 2"; "valve = 5"]);
