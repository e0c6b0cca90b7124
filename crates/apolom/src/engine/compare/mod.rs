//! A run against a baseline, within tolerances.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use apolom_diag::{Diagnostic, Result};
use apolom_report::SchemaVersion;
use apolom_report::compare::{Agreement, ComparedSignal, Comparison, Divergence};
use apolom_report::html::{Lane, Plot, Shade};
use apolom_trace::{Block, Catalog, Departure, Envelope, Labels, Progress, Reading, Signal, Tube, is_missing, open};
use rayon::prelude::*;

use crate::context::Cancellation;
use crate::project::{Tolerance, Tolerances};
use crate::run_logs::{RunLogs, Sources};
use crate::store::paths::resolved;
use crate::verdict;

pub struct Request {
    pub baseline: Sources,
    pub run: Sources,
    pub tolerances: Tolerances,
    /// None means all of the baseline's.
    pub signals: Vec<String>,
    /// About how much SVG the plots may take.
    pub plot_bytes: usize,
}

impl Request {
    /// Of all signals, exactly, and with no plots.
    pub fn exact(baseline: Sources, run: Sources) -> Self {
        Self { baseline, run, tolerances: Tolerances::default(), signals: Vec::new(), plot_bytes: 0 }
    }
}

pub fn run(request: &Request, cancellation: &Cancellation) -> Result<Comparison> {
    let baseline = request.baseline.open(cancellation)?;
    let run = request.run.open(cancellation)?;
    if baseline.catalog.signals().is_empty() {
        return baseline.why_empty().into();
    }
    if let Some(problem) = baseline.unfinished().or_else(|| run.unfinished()) {
        return problem.help("simulate again").into();
    }
    let tolerances = by_own_names(&request.tolerances, &baseline.catalog)?;
    let chosen = request.signals.iter().map(|name| Ok(baseline.catalog.find(name)?)).collect::<Result<Vec<_>>>()?;
    let signals = if chosen.is_empty() { baseline.catalog.signals() } else { &chosen };
    let reshaped = reshaped_wholes(signals, [&baseline.catalog, &run.catalog]);
    let compare = |signal: &Signal| {
        let reshaping = signal.name_of_whole().and_then(|whole| reshaped.get(whole));
        compare_signal(signal, [&baseline, &run], tolerances.tube(signal), reshaping)
    };
    let mut compared = signals.par_iter().map(compare).collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;
    if compared.iter().all(|own| own.compared == 0 && own.status == Agreement::Same) {
        return Diagnostic::error("no signal has a sample to compare")
            .in_file(&baseline.logs[0].file)
            .help("an empty log proves nothing; check that the simulation ran")
            .into();
    }
    let mut plotted: Vec<_> = compared.iter_mut().zip(signals).filter(|(own, _)| own.compared > 0).collect();
    plotted.sort_by_key(|(own, _)| own.status == Agreement::Same);
    for (own, signal) in plotted.into_iter().take(request.plot_bytes / BYTES_PER_SIGNAL) {
        own.plots =
            plots(own, [(signal, &baseline), (&run.catalog.find(&signal.name)?, &run)], tolerances.tube(signal))?;
    }
    let mut warnings = baseline.warnings(signals.iter().map(|signal| signal.table));
    let in_run = signals.iter().filter_map(|signal| run.catalog.find(&signal.name).ok());
    warnings.extend(run.warnings(in_run.map(|signal| signal.table)));
    let files_of_run: Vec<_> = run.logs.iter().map(|log| resolved(log.file.as_ref())).collect();
    if let Some(log) = baseline.logs.iter().find(|log| files_of_run.contains(&resolved(log.file.as_ref()))) {
        warnings.push(format!("{} is in both the baseline and the run, so it cannot differ", log.file));
    }
    warnings.dedup();
    let signals = compared;
    let extra =
        run.catalog.signals().iter().filter(|signal| chosen.is_empty() && baseline.catalog.find(&signal.name).is_err());
    let files = |logs: &RunLogs| logs.logs.iter().map(|log| log.file.clone()).collect();
    Ok(Comparison {
        schema: SchemaVersion::default(),
        verdict: verdict::of_comparison(&signals),
        warnings,
        baseline: files(&baseline),
        run: files(&run),
        signals,
        extra: extra.map(|signal| signal.name.clone()).collect(),
    })
}

/// With each signal under its name in the catalog. A vector that a table spreads over columns stands for each of them,
/// and yields to what is said of one column.
fn by_own_names(given: &Tolerances, catalog: &Catalog) -> Result<Tolerances> {
    let mut named = Vec::new();
    for (name, &tolerance) in &given.signals {
        named.push((catalog.find(name)?, tolerance));
    }
    named.sort_by_key(|(signal, _)| signal.columns.len());
    let mut signals = BTreeMap::<String, Tolerance>::new();
    for (whole, tolerance) in named {
        let is_part = |part: &&Signal| part.table == whole.table && part.name_of_whole() == Some(&whole.name);
        let is_same = |other: &&Signal| other.table == whole.table && other.columns == whole.columns;
        let parts = catalog.signals().iter().filter(|other| is_part(other) || is_same(other));
        for signal in parts.chain([&whole]) {
            let known = signals.entry(signal.name.clone()).or_default();
            *known = known.or(tolerance);
        }
    }
    Ok(Tolerances { signals, ..given.clone() })
}

/// The vectors that these signals are columns of, and that have another size in the run, with words on that.
fn reshaped_wholes<'a>(signals: &'a [Signal], catalogs: [&Catalog; 2]) -> HashMap<&'a str, String> {
    let widths = catalogs.map(|catalog| {
        let mut widths = HashMap::<&str, usize>::new();
        for whole in catalog.signals().iter().filter_map(Signal::name_of_whole) {
            *widths.entry(whole).or_default() += 1;
        }
        widths
    });
    let wholes: BTreeSet<_> = signals.iter().filter_map(Signal::name_of_whole).collect();
    let reshaping = |whole: &'a str| {
        let [old, new] = [0, 1].map(|side| widths[side].get(whole).copied().unwrap_or(0));
        let has_grown = new > old && catalogs[1].find(whole).is_ok_and(|vector| vector.columns.len() == new);
        has_grown.then(|| (whole, format!("`{whole}` has {new} elements, against {old}")))
    };
    wholes.into_iter().filter_map(reshaping).collect()
}

/// Two plots of two signals and a band.
const BYTES_PER_SIGNAL: usize = 70_000;

/// The whole run and, if that is long, its first divergence from close by.
fn plots(compared: &ComparedSignal, sides: [(&Signal, &RunLogs); 2], tube: Tube) -> Result<Vec<Plot>> {
    let (element, labels) = (compared.first.as_ref().map_or(0, |first| first.element - 1), Labels::default());
    let plot = |times: std::ops::RangeInclusive<f64>| -> Result<Plot> {
        let mut series = vec![Envelope::default(); 2];
        for ((signal, logs), envelope) in sides.iter().zip(&mut series) {
            let columns =
                signal.columns.iter().chain(signal.imaginary.iter().flatten()).skip(element).take(1).copied().collect();
            let mut stream =
                open(&*logs.catalog.tables[signal.table], &Reading { columns, labels: labels.clone(), growth: None })?;
            let mut block = Block::default();
            while stream.read(&mut block)? == Progress::Rows {
                let samples = block
                    .time
                    .iter()
                    .zip(&block.columns[0])
                    .filter(|(time, value)| times.contains(time) && !is_missing(**value));
                samples.for_each(|(&time, &value)| envelope.add(time, value));
            }
        }
        let label = if sides[0].0.columns.len() > 1 {
            format!("{}[{}]", compared.name, element + 1)
        } else {
            compared.name.clone()
        };
        let shades = compared.first.iter().chain(&compared.worst).map(|own| Shade {
            from: own.time,
            to: own.time,
            is_spurious: false,
        });
        Ok(Plot {
            lanes: vec![Lane { label, series, tube: Some(tube), ..Lane::default() }],
            strips: Vec::new(),
            is_untimed: !sides[0].1.catalog.tables[sides[0].0.table].info().is_timed(),
            shades: shades.collect(),
        })
    };
    let whole = plot(f64::MIN..=f64::MAX)?;
    let buckets = &whole.lanes[0].series[0].buckets;
    let step = buckets.last().map_or(0.0, |last| last.end - buckets[0].start) / compared.compared as f64;
    let reach = (40.0 * step * sides[0].0.columns.len() as f64).max(3.0 * tube.seconds);
    let close = compared
        .first
        .as_ref()
        .filter(|_| compared.compared > Envelope::MOST_BUCKETS as u64)
        .map(|first| plot(first.time - reach..=first.time + reach));
    [Ok(whole)].into_iter().chain(close).collect()
}

fn compare_signal(
    signal: &Signal,
    logs: [&RunLogs; 2],
    tube: Tube,
    reshaping: Option<&String>,
) -> Result<ComparedSignal> {
    let blank = ComparedSignal {
        name: signal.name.clone(),
        absolute: tube.absolute,
        relative: tube.relative,
        time: tube.seconds,
        ..<_>::default()
    };
    let unlike = |status, reason: String| Ok(ComparedSignal { status, reason: Some(reason), ..blank.clone() });
    if let Some(reason) = reshaping {
        return unlike(Agreement::Reshaped, reason.clone());
    }
    let twin = match logs[1].catalog.find(&signal.name) {
        Ok(twin) => twin,
        Err(problem) => return unlike(Agreement::Missing, problem.message),
    };
    let columns = [signal, &twin].map(|own| [own.columns.clone(), own.imaginary.clone().unwrap_or_default()].concat());
    let infos = [(signal, logs[0]), (&twin, logs[1])].map(|(own, logs)| logs.catalog.tables[own.table].info());
    let width = columns[0].len();
    if width != columns[1].len() || signal.shape.len() > 1 && twin.shape.len() > 1 && signal.shape != twin.shape {
        return unlike(
            Agreement::Reshaped,
            format!("it has {} elements {:?}, against {width} {:?}", columns[1].len(), twin.shape, signal.shape),
        );
    } else if let Some((old, new)) = signal.unit.as_ref().zip(twin.unit.as_ref()).filter(|(old, new)| old != new) {
        return unlike(Agreement::Differs, format!("its unit is {new}, against {old}"));
    } else if infos[0].is_timed() != infos[1].is_timed() {
        return Diagnostic::error(format!("only one of the logs gives the time of `{}`", signal.name))
            .help("name the column with --time")
            .into();
    }
    let untimed = !infos[0].is_timed();
    let labels = Labels::default();
    let stream = |side: usize, table: usize| {
        open(
            &*logs[side].catalog.tables[table],
            &Reading { columns: columns[side].clone(), labels: labels.clone(), growth: None },
        )
    };
    let ends = logs.map(RunLogs::end_time);
    let found = tube.compare([stream(0, signal.table)?, stream(1, twin.table)?], width, ends)?;
    // A record tells how long a value held. With only one, the samples must speak for both.
    let spans = [0, 1].map(|side| {
        found.extents[side].map(|(start, last)| (start, ends[side].filter(|_| ends[0].is_some()).unwrap_or(last)))
    });
    let spans = if ends[1].is_none() { found.extents } else { spans };
    let reason = match spans {
        [Some(_), None] => Some("the run has no samples of it".to_owned()),
        [None, Some(_)] => Some("the baseline has no samples of it".to_owned()),
        [Some(old), Some(new)] if tube.falls_short(old, new) => {
            let span = |(from, to): (f64, f64)| {
                if untimed { format!("instants {from} to {to}") } else { format!("{from} s to {to} s") }
            };
            Some(format!("the run covers {}, and the baseline {}", span(new), span(old)))
        }
        _ => None,
    };
    let shown = |value: f64| match labels.text(value) {
        Some(text) => text.into(),
        None if value.is_finite() => value.into(),
        None => value.to_string().into(),
    };
    let divergence = |own: Departure| Divergence {
        time: own.time,
        untimed,
        element: own.element + 1,
        baseline: shown(own.baseline),
        run: shown(own.run),
        excess: Some(own.excess).filter(|excess| excess.is_finite() && !signal.is_text),
    };
    let status = match () {
        () if found.has_new_nan => Agreement::NewNan,
        () if found.outside > 0 || spans[0].is_none() && reason.is_some() => Agreement::Differs,
        () if reason.is_some() => Agreement::Shorter,
        () => Agreement::Same,
    };
    let (first, worst) = (found.first.map(divergence), found.worst.map(divergence));
    Ok(ComparedSignal { status, reason, compared: found.compared, outside: found.outside, first, worst, ..blank })
}
