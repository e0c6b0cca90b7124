//! Two problems of the ARCH-COMP falsification competition, as quick programs for `simulator.command`.
//!
//! Usage: `plants transmission|cars STIMULI LOG`. The equations are those of `automatic_transmission.slx` and `cars.mdl`
//! in ERATO MMSD's FalStar (BSD-3-Clause). The first of those files lacks its tables, so the ones here are our own
//! values, near those of MathWorks' well-known demonstration.

use std::fmt::Write;

/// Each time from which a throttle and a brake are held. The last is the end of the run.
pub type Pedals = [[f64; 3]];

fn pedals_at(pedals: &Pedals, time: f64) -> [f64; 2] {
    let [_, throttle, brake] = pedals[pedals.partition_point(|row| row[0] <= time + 1e-9) - 1];
    [throttle, brake]
}

/// Straight lines between the entries, and beyond the ends.
fn look_up(keys: &[f64], key: f64, entry: impl Fn(usize) -> f64) -> f64 {
    let above = keys.partition_point(|&other| other <= key).clamp(1, keys.len() - 1);
    let share = (key - keys[above - 1]) / (keys[above] - keys[above - 1]);
    entry(above - 1) * (1.0 - share) + entry(above) * share
}

const THROTTLES: [f64; 10] = [0.0, 20.0, 30.0, 40.0, 50.0, 60.0, 70.0, 80.0, 90.0, 100.0];
const ENGINE_SPEEDS: [f64; 11] =
    [800.0, 1200.0, 1600.0, 2000.0, 2400.0, 2800.0, 3200.0, 3600.0, 4000.0, 4400.0, 4800.0];
const ENGINE_TORQUES: [[i16; 11]; 10] = [
    [-40, -44, -49, -53, -57, -61, -65, -70, -74, -78, -82],
    [215, 117, 85, 66, 44, 29, 10, -2, -13, -22, -32],
    [245, 208, 178, 148, 122, 104, 85, 66, 48, 33, 18],
    [264, 260, 241, 219, 193, 167, 152, 133, 119, 96, 85],
    [264, 279, 282, 275, 260, 238, 223, 208, 189, 171, 152],
    [267, 290, 293, 297, 290, 275, 260, 256, 234, 212, 193],
    [267, 297, 305, 305, 305, 301, 293, 282, 267, 249, 226],
    [267, 301, 308, 312, 319, 323, 319, 316, 297, 279, 253],
    [267, 301, 312, 319, 327, 327, 327, 327, 312, 293, 267],
    [267, 301, 312, 319, 327, 334, 334, 334, 319, 305, 275],
];
const SPEED_RATIOS: [f64; 12] = [0.0, 0.2, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.88, 0.9, 0.92, 0.94];
const CAPACITIES: [f64; 12] = [137.0, 136.0, 138.0, 140.0, 145.0, 153.0, 163.0, 173.0, 184.0, 198.0, 216.0, 245.0];
const TORQUE_RATIOS: [f64; 12] = [2.23, 1.98, 1.72, 1.56, 1.41, 1.25, 1.1, 1.01, 1.0, 1.0, 1.0, 1.0];
const GEAR_RATIOS: [f64; 4] = [2.393, 1.45, 1.0, 0.677];
const UP_THROTTLES: [f64; 6] = [0.0, 25.0, 35.0, 50.0, 90.0, 100.0];
/// The speeds in mph above which the first three gears are left.
const UP_SPEEDS: [[u8; 6]; 3] = [[10, 10, 15, 23, 40, 40], [30, 30, 30, 41, 70, 70], [50, 50, 50, 60, 100, 100]];
const DOWN_THROTTLES: [f64; 6] = [0.0, 5.0, 40.0, 50.0, 90.0, 100.0];
/// The speeds below which the last three are.
const DOWN_SPEEDS: [[u8; 6]; 3] = [[5, 5, 5, 5, 30, 30], [20, 20, 25, 30, 50, 50], [35, 35, 40, 50, 80, 80]];
const ENGINE_INERTIA: f64 = 0.022;
const VEHICLE_INERTIA: f64 = 12.094;
const FINAL_DRIVE: f64 = 3.23;
const MPH_PER_WHEEL_RPM: f64 = std::f64::consts::TAU * 60.0 / 5280.0;
/// The shift logic runs this often, and shifts once it has wanted to for so many ticks more.
const TICK: f64 = 0.04;
const TICKS_WAITED: u32 = 2;
const STEPS_PER_TICK: u32 = 8;

/// Rows of the time, the speed, the engine's rpm and the gear.
pub fn transmission(pedals: &Pedals) -> Vec<Vec<f64>> {
    let mut rpm: f64 = 1000.0;
    let mut wheel_rpm: f64 = 0.0;
    let mut gear = 0;
    let mut wish = (gear, 0);
    let mut rows = Vec::new();
    for tick in 0..=(pedals[pedals.len() - 1][0] / TICK).round() as u32 {
        let time = f64::from(tick * 4) / 100.0;
        let [throttle, brake] = pedals_at(pedals, time);
        let speed = wheel_rpm * MPH_PER_WHEEL_RPM;
        let limit = |keys: &[f64], speeds: [u8; 6]| look_up(keys, throttle, |index| speeds[index].into());
        let wants_up = gear < 3 && speed > limit(&UP_THROTTLES, UP_SPEEDS[gear]);
        let wants_down = gear > 0 && speed < limit(&DOWN_THROTTLES, DOWN_SPEEDS[gear - 1]);
        let wanted = gear + usize::from(wants_up) - usize::from(wants_down);
        wish = (wanted, if wanted == wish.0 && wanted != gear { wish.1 + 1 } else { 0 });
        if wish.1 >= TICKS_WAITED {
            gear = wanted;
        }
        rows.push(vec![time, speed, rpm, gear as f64 + 1.0]);
        for _ in 0..STEPS_PER_TICK {
            let speed = wheel_rpm * MPH_PER_WHEEL_RPM;
            let ratio = wheel_rpm * FINAL_DRIVE * GEAR_RATIOS[gear] / rpm;
            let impeller = (rpm / look_up(&SPEED_RATIOS, ratio, |index| CAPACITIES[index])).powi(2);
            let turbine = impeller * look_up(&SPEED_RATIOS, ratio, |index| TORQUE_RATIOS[index]);
            let at_throttle = |row: usize| look_up(&ENGINE_SPEEDS, rpm, |column| ENGINE_TORQUES[row][column].into());
            let load = (40.0 + 0.02 * speed * speed + brake).copysign(speed);
            let step = TICK / f64::from(STEPS_PER_TICK);
            rpm = (rpm + step * (look_up(&THROTTLES, throttle, at_throttle) - impeller) / ENGINE_INERTIA)
                .clamp(600.0, 6000.0);
            wheel_rpm += step * (turbine * GEAR_RATIOS[gear] * FINAL_DRIVE - load) / VEHICLE_INERTIA;
        }
    }
    rows
}

#[derive(Clone, Copy)]
enum Mode {
    Keeping,
    Chasing,
    Braking,
}

/// Rows of the time and the five cars' places, every tenth of a second. `models/cars` takes the same Euler steps.
pub fn cars(pedals: &Pedals) -> Vec<Vec<f64>> {
    const STEP: f64 = 0.02;
    let mut places = [0.0, 10.0, 20.0, 30.0, 40.0];
    let mut speeds = [0.0; 5];
    let mut modes = [Mode::Keeping; 5];
    let mut rows = Vec::new();
    for step in 0..=(pedals[pedals.len() - 1][0] / STEP).round() as u32 {
        let time = f64::from(step * 2) / 100.0;
        if step % 5 == 0 {
            rows.push([time].into_iter().chain(places).collect());
        }
        for car in (1..5).rev() {
            let gap = places[car] - places[car - 1];
            modes[car] = match modes[car] {
                Mode::Keeping if gap >= 15.0 => Mode::Chasing,
                Mode::Keeping if gap <= 5.0 => Mode::Braking,
                Mode::Chasing if gap <= 10.0 => Mode::Keeping,
                Mode::Braking if gap >= 20.0 => Mode::Chasing,
                mode => mode,
            };
            let speed = speeds[car];
            let [velocity, acceleration] = match modes[car] {
                Mode::Keeping => [speed, 0.0],
                Mode::Chasing => [-speed, 1.0],
                Mode::Braking => [-speed, -speed],
            };
            places[car] += STEP * velocity;
            speeds[car] += STEP * acceleration;
        }
        let [throttle, brake] = pedals_at(pedals, time);
        places[0] += STEP * speeds[0];
        speeds[0] += STEP * (-throttle - brake * speeds[0]);
    }
    rows
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, plant, stimuli, log] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: plants transmission|cars STIMULI LOG".into());
    };
    let table = std::fs::read_to_string(stimuli)?;
    let mut lines = table.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let names = lines.next().unwrap_or_default();
    let column = |name| names.iter().position(|&other| other == name).ok_or(format!("there is no column {name}"));
    let columns = [column("time")?, column("throttle")?, column("brake")?];
    let mut pedals = Vec::new();
    for cells in lines {
        pedals.push([cells[columns[0]].parse()?, cells[columns[1]].parse()?, cells[columns[2]].parse()?]);
    }
    let (heading, rows) = match plant.as_str() {
        "transmission" => ("time,speed,rpm,gear", transmission(&pedals)),
        "cars" => ("time,y1,y2,y3,y4,y5", cars(&pedals)),
        _ => return Err(format!("there is no plant {plant}").into()),
    };
    let mut text = heading.to_owned();
    for row in rows {
        for (index, value) in row.into_iter().enumerate() {
            write!(text, "{}{value}", if index == 0 { '\n' } else { ',' })?;
        }
    }
    Ok(std::fs::write(log, text + "\n")?)
}
