//! The formulas with which MDF converts a raw value `X`, such as `2 * sin(X) + 1`.

const MOST_BYTES: usize = 1000;

type Function = fn(f64) -> f64;

const FUNCTIONS: [(&str, Function); 14] = [
    ("abs", f64::abs),
    ("acos", f64::acos),
    ("asin", f64::asin),
    ("atan", f64::atan),
    ("cos", f64::cos),
    ("cosh", f64::cosh),
    ("exp", f64::exp),
    ("ln", f64::ln),
    ("log10", f64::log10),
    ("sin", f64::sin),
    ("sinh", f64::sinh),
    ("sqrt", f64::sqrt),
    ("tan", f64::tan),
    ("tanh", f64::tanh),
];

pub enum Formula {
    Raw,
    Number(f64),
    Unary(Function, Box<Formula>),
    Binary(fn(f64, f64) -> f64, Box<[Formula; 2]>),
}

impl Formula {
    /// `None` for anything else than arithmetic and `FUNCTIONS`. That includes `^` and `log`, on which tools disagree.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.to_ascii_lowercase();
        let mut parser = Parser { rest: Some(text.as_str()).filter(|text| text.len() <= MOST_BYTES)? };
        parser.sum().filter(|_| parser.rest.trim().is_empty())
    }

    pub fn at(&self, raw: f64) -> f64 {
        match self {
            Self::Raw => raw,
            Self::Number(number) => *number,
            Self::Unary(function, argument) => function(argument.at(raw)),
            Self::Binary(function, arguments) => function(arguments[0].at(raw), arguments[1].at(raw)),
        }
    }
}

struct Parser<'a> {
    rest: &'a str,
}

impl Parser<'_> {
    fn eat(&mut self, sign: char) -> Option<()> {
        self.rest = self.rest.trim_start().strip_prefix(sign)?;
        Some(())
    }

    fn sum(&mut self) -> Option<Formula> {
        self.chain([('+', |a, b| a + b), ('-', |a, b| a - b)], Self::product)
    }

    fn product(&mut self) -> Option<Formula> {
        self.chain([('*', |a, b| a * b), ('/', |a, b| a / b)], Self::factor)
    }

    fn chain(&mut self, operators: [Operator; 2], operand: fn(&mut Self) -> Option<Formula>) -> Option<Formula> {
        let mut left = operand(self)?;
        while let Some((_, function)) = operators.into_iter().find(|&(sign, _)| self.eat(sign).is_some()) {
            left = Formula::Binary(function, Box::new([left, operand(self)?]));
        }
        Some(left)
    }

    fn factor(&mut self) -> Option<Formula> {
        if self.eat('-').is_some() {
            return Some(Formula::Unary(|value| -value, Box::new(self.factor()?)));
        }
        if self.eat('(').is_some() {
            return self.sum_before(')');
        }
        self.rest = self.rest.trim_start();
        if let Ok((number, length)) = fast_float2::parse_partial(self.rest) {
            self.rest = &self.rest[length..];
            return Some(Formula::Number(number));
        }
        let length = self.rest.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(self.rest.len());
        let (name, rest) = self.rest.split_at(length);
        self.rest = rest;
        if matches!(name, "x" | "x1") {
            return Some(Formula::Raw);
        }
        self.eat('(')?;
        if name == "pow" {
            return Some(Formula::Binary(f64::powf, Box::new([self.sum_before(',')?, self.sum_before(')')?])));
        }
        let (_, function) = FUNCTIONS.into_iter().find(|&(known, _)| known == name)?;
        Some(Formula::Unary(function, Box::new(self.sum_before(')')?)))
    }

    fn sum_before(&mut self, closer: char) -> Option<Formula> {
        let sum = self.sum()?;
        self.eat(closer).map(|()| sum)
    }
}

type Operator = (char, fn(f64, f64) -> f64);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arithmetic_has_its_usual_order_and_the_rest_is_refused() {
        let at_three = |text| Formula::parse(text).map(|formula| formula.at(3.0));
        assert_eq!(at_three("10 - X1 - 2*-x / 4"), Some(8.5));
        assert_eq!(at_three("pow(X, 2) + ABS(1e1 - (20))"), Some(19.0));
        for refused in ["X^2", "log(X)", "X2", "X >> 1", "(X", ""] {
            assert_eq!(at_three(refused), None, "{refused}");
        }
    }
}
