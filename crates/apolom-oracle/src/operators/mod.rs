//! The streaming operators. Each appends to its buffer what its operands allow, and says how far back it still reads.

mod automaton;
pub mod direct;
mod masks;
mod pairing;
mod pointwise;
mod reach;
mod sliding;
mod stepwise;
mod walk;

use apolom_spec::{Graph, Id, Node};

use crate::buffer::{Buffer, Instant, Numbers, Truths};
use crate::timeline::Timeline;

/// An operator adds at most this many instants at a turn.
pub const TURN: Instant = 4096;

/// What an operator can see: the nodes that come before it.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub graph: &'a Graph,
    pub timeline: &'a Timeline,
    pub buffers: &'a [Buffer],
    /// Where each node's buffer is, if it has one.
    pub slots: &'a [Option<u32>],
}

impl<'a> Context<'a> {
    #[inline]
    pub fn try_buffer(self, id: Id) -> Option<&'a Buffer> {
        self.buffers.get(self.slots[id.index()]? as usize)
    }

    #[inline]
    pub fn buffer(self, id: Id) -> &'a Buffer {
        self.try_buffer(id).expect("an operand comes before the node that uses it")
    }

    pub fn numbers(self, id: Id) -> &'a Numbers {
        &self.buffer(id).numbers
    }

    pub fn truths(self, id: Id) -> &'a Truths {
        &self.buffer(id).truths
    }

    /// A condition is 0, 0.5 or 1. `None` if the node has not got that far.
    #[inline]
    pub fn value(self, id: Id, at: Instant) -> Option<f64> {
        let buffer = self.buffer(id);
        let value =
            || if self.graph.is_condition(id) { buffer.truths.level(at) as f64 / 2.0 } else { buffer.numbers.get(at) };
        (at < buffer.end()).then(value)
    }

    /// How far all these nodes have got.
    pub fn ready(self, ids: impl IntoIterator<Item = Id>) -> Instant {
        ids.into_iter().map(|id| self.buffer(id).end()).fold(self.timeline.count(), Instant::min)
    }

    /// Whether something that has got this far will get no further.
    pub fn is_complete(self, ready: Instant) -> bool {
        self.timeline.ending.is_some() && ready == self.timeline.count()
    }
}

#[derive(Clone)]
pub enum Operator {
    /// Filled from outside.
    Input,
    Pointwise(pointwise::Pointwise),
    Shift(stepwise::Shift),
    Nth(stepwise::NthInstant),
    Latch(stepwise::Latch),
    Reach(Box<[reach::Plane; 2]>),
    Aggregate(sliding::Aggregate),
    Integral(sliding::Integral),
    Best(Box<sliding::Best>),
    Pairing(pairing::Pairing),
    Direct(direct::Direct),
    Automaton(automaton::Walker),
}

impl Operator {
    /// The operator for a node, and the nodes whose buffers it reads.
    pub fn new(graph: &Graph, id: Id) -> (Self, Vec<Id>) {
        let node = graph.node(id);
        let operands: Vec<_> = node.operands().into_iter().map(|(operand, _)| operand).collect();
        let operator = match node {
            _ if graph.is_direct(id) => return direct::Direct::operator(graph, id),
            Node::Input(_) => Self::Input,
            Node::Automaton(index, list) => {
                let (automaton, conditions, needs_time) = (index as usize, graph.listed(list), graph.needs_time(id));
                return (
                    Self::Automaton(automaton::Walker {
                        automaton,
                        conditions: conditions.clone(),
                        needs_time,
                        walk: <_>::default(),
                    }),
                    conditions,
                );
            }
            Node::Shift(operand, by, side) => Self::Shift(stepwise::Shift::new(operand, by, side)),
            Node::Nth(nth) => Self::Nth(stepwise::NthInstant::new(nth)),
            Node::Latch(when, value) => Self::Latch(stepwise::Latch::new(when, value)),
            Node::Reach(reach) => {
                Self::Reach(Box::new([false, true].map(|is_possible| reach::Plane::new(reach, is_possible))))
            }
            Node::Aggregate(function, operand, window, edge) => {
                Self::Aggregate(sliding::Aggregate::new(function, operand, window, edge))
            }
            Node::Integral(operand, window) => Self::Integral(sliding::Integral::new(operand, window)),
            Node::Best(reach) => Self::Best(Box::new(sliding::Best::new(reach))),
            Node::Match(pairing) => Self::Pairing(pairing::Pairing::new(pairing)),
            _ => return pointwise::Pointwise::operator(graph, node, operands),
        };
        (operator, operands)
    }

    /// Returns the earliest instant of its operands, and of the time stamps, that it will read again.
    pub fn advance(&mut self, context: Context, out: &mut Buffer) -> Instant {
        match self {
            Self::Input => Instant::MAX,
            Self::Pointwise(operator) => operator.advance(context, out),
            Self::Shift(operator) => operator.advance(context, out),
            Self::Nth(operator) => operator.advance(context, &mut out.numbers),
            Self::Latch(operator) => operator.advance(context, &mut out.numbers),
            Self::Reach(planes) => planes[0]
                .advance(context, &mut out.truths.sure)
                .min(planes[1].advance(context, &mut out.truths.possible)),
            Self::Aggregate(operator) => operator.advance(context, &mut out.numbers),
            Self::Integral(operator) => operator.advance(context, &mut out.numbers),
            Self::Best(operator) => operator.advance(context, &mut out.numbers),
            Self::Pairing(operator) => operator.advance(context, &mut out.truths),
            Self::Direct(operator) => operator.advance(context, out),
            Self::Automaton(operator) => operator.advance(context, &mut out.numbers),
        }
    }

    /// Whether it has compared, or taken for a distance, a NaN that is no mere unknown.
    pub fn has_met_nan(&self) -> bool {
        match self {
            Self::Pointwise(operator) => operator.has_met_nan,
            Self::Direct(operator) => operator.has_met_nan,
            Self::Pairing(operator) => operator.has_met_nan,
            _ => false,
        }
    }
}
