//! Recursive descent over Python's precedences.

use super::lexer::{Token, is_name, tokens};
use super::syntax::{Argument, Ast, AstKind, Clause, ParseResult, Relation, Span, StatementAst, fail};
use super::{Arith, Cmp};
use crate::base::Name;
use crate::document::short_duration;

const KEYWORDS: [&str; 8] = ["and", "or", "not", "in", "if", "else", "for", "lambda"];
/// Each level of brackets takes a dozen stack frames, and a game's thread may have little stack.
const MAX_NESTING: usize = 48;

pub(super) fn is_free_name(text: &str) -> bool {
    is_name(text) && !KEYWORDS.contains(&text)
}

pub(super) fn expression(source: &str) -> ParseResult<Ast> {
    Parser::whole(source, Parser::comprehension)
}

pub(super) fn sentence(source: &str) -> ParseResult<StatementAst> {
    Parser::whole(source, Parser::sentence)
}

struct Parser<'s> {
    source: &'s str,
    tokens: Vec<(Token<'s>, Span)>,
    next: usize,
    nesting: usize,
}

impl<'s> Parser<'s> {
    fn whole<T>(source: &'s str, parse: fn(&mut Self) -> ParseResult<T>) -> ParseResult<T> {
        let mut parser = Self { source, tokens: tokens(source)?, next: 0, nesting: 0 };
        let parsed = parse(&mut parser)?;
        if parser.tokens[parser.next].0 == Token::End { Ok(parsed) } else { parser.unexpected("the end") }
    }

    fn word(&self, ahead: usize) -> &'s str {
        if let Some((Token::Word(word), _)) = self.tokens.get(self.next + ahead) { word } else { "" }
    }

    fn span(&self) -> Span {
        self.tokens[self.next].1.clone()
    }

    fn eat(&mut self, word: &str) -> bool {
        let found = self.word(0) == word;
        self.next += usize::from(found);
        found
    }

    fn eat_one_of<T: Copy>(&mut self, choices: &[(&str, T)]) -> Option<T> {
        choices.iter().find(|(word, _)| self.eat(word)).map(|(_, meaning)| *meaning)
    }

    fn expect(&mut self, word: &str) -> ParseResult<()> {
        if self.eat(word) { Ok(()) } else { self.unexpected(&format!("`{word}`")) }
    }

    fn unexpected<T>(&self, wanted: &str) -> ParseResult<T> {
        let found = &self.source[self.span()];
        let hint = match found {
            "=" => "write `==` to compare".into(),
            "is" => "write `==` or `!=`".into(),
            "AND" | "OR" | "NOT" | "And" | "Or" | "Not" => format!("write `{}`", found.to_lowercase()),
            ";" => "write a list, with one item for each".into(),
            ":" => "a time of day is a number of hours, as in `hour >= 18.5`".into(),
            "" if wanted.contains([')', ']']) => {
                format!("add {wanted}; within YAML's [ ] or {{ }}, put the whole expression in quotes")
            }
            "" => format!("add {wanted}"),
            _ => "look for a missing operator, comma or bracket before it".into(),
        };
        let hint = short_duration(&self.source[..self.span().end])
            .filter(|_| is_name(found))
            .map_or(hint, |short| format!("write `{short}`"));
        let found = if found.is_empty() {
            "the end".into()
        } else {
            format!("`{}`", found.chars().take(40).collect::<String>())
        };
        fail(self.span(), format!("expected {wanted}, found {found}"), hint)
    }

    fn name(&mut self) -> ParseResult<Name> {
        let word = self.word(0);
        if !is_free_name(word) {
            return self.unexpected("a name");
        }
        self.next += 1;
        Ok(word.into())
    }

    fn since(&self, start: usize, form: AstKind) -> Ast {
        Ast { form, span: start..self.tokens[self.next - 1].1.end }
    }

    fn deeper(&mut self) -> ParseResult<()> {
        self.nesting += 1;
        // The whole expression is a level too.
        if self.nesting > MAX_NESTING + 1 {
            return fail(
                self.span(),
                format!("this is nested more than {MAX_NESTING} deep"),
                "split it, or use named conditions",
            );
        }
        Ok(())
    }

    fn nested<T>(&mut self, parse: fn(&mut Self) -> ParseResult<T>) -> ParseResult<T> {
        let outer = self.nesting;
        self.deeper()?;
        let parsed = parse(self);
        self.nesting = outer;
        parsed
    }

    fn sentence(&mut self) -> ParseResult<StatementAst> {
        if let Some(clause) = self.clause()? {
            let has_body = self.eat(":") && self.tokens[self.next].0 != Token::End;
            return Ok(StatementAst::Block(
                clause,
                has_body.then(|| self.nested(Self::sentence).map(Box::new)).transpose()?,
            ));
        }
        let first = self.conditional()?;
        let operators = [("+=", Arith::Add), ("-=", Arith::Sub), ("*=", Arith::Mul), ("/=", Arith::Div)];
        let operator = self.eat_one_of(&operators);
        Ok(if operator.is_some() || self.eat("=") {
            StatementAst::Assign(first, operator, self.conditional()?)
        } else {
            StatementAst::Do(first)
        })
    }

    fn clause(&mut self) -> ParseResult<Option<Clause>> {
        if self.eat("for") {
            let name = self.name()?;
            self.expect("in")?;
            return Ok(Some(Clause::For(name, self.or()?)));
        }
        self.eat("if").then(|| self.or().map(Clause::If)).transpose()
    }

    fn comprehension(&mut self) -> ParseResult<Ast> {
        let (item, outer) = (self.conditional()?, self.nesting);
        if self.word(0) != "for" {
            return Ok(item);
        }
        let mut clauses = Vec::new();
        while let Some(clause) = self.clause()? {
            self.deeper()?;
            clauses.push(clause);
        }
        self.nesting = outer;
        Ok(self.since(item.span.start, AstKind::Comprehension(Box::new(item), clauses)))
    }

    fn conditional(&mut self) -> ParseResult<Ast> {
        let start = self.span().start;
        if self.eat("lambda") {
            let name = self.name()?;
            self.expect(":")?;
            let body = self.nested(Self::conditional)?;
            return Ok(self.since(start, AstKind::Lambda(name, Box::new(body))));
        }
        let then = self.or()?;
        if !self.eat("if") {
            return Ok(then);
        }
        let condition = self.or()?;
        self.expect("else")?;
        let otherwise = self.nested(Self::conditional)?;
        Ok(self.since(start, AstKind::If(Box::new([condition, then, otherwise]))))
    }

    fn or(&mut self) -> ParseResult<Ast> {
        self.joined("or", AstKind::Or, |parser| parser.joined("and", AstKind::And, Self::not))
    }

    fn joined(
        &mut self,
        word: &str,
        form: fn(Vec<Ast>) -> AstKind,
        operand: fn(&mut Self) -> ParseResult<Ast>,
    ) -> ParseResult<Ast> {
        let first = operand(self)?;
        if self.word(0) != word {
            return Ok(first);
        }
        let (start, mut operands) = (first.span.start, vec![first]);
        while self.eat(word) {
            operands.push(operand(self)?);
        }
        Ok(self.since(start, form(operands)))
    }

    fn not(&mut self) -> ParseResult<Ast> {
        let start = self.span().start;
        if self.eat("not") {
            let operand = self.nested(Self::not)?;
            return Ok(self.since(start, AstKind::Not(Box::new(operand))));
        }
        let (first, mut rest) = (self.sum()?, Vec::new());
        while let Some(relation) = self.relation() {
            rest.push((relation, self.sum()?));
        }
        Ok(if rest.is_empty() { first } else { self.since(start, AstKind::Relations(Box::new(first), rest)) })
    }

    fn relation(&mut self) -> Option<Relation> {
        if (self.word(0), self.word(1)) == ("not", "in") {
            self.next += 2;
            return Some(Relation::NotIn);
        }
        let comparisons =
            [("==", Cmp::Eq), ("!=", Cmp::Ne), ("<", Cmp::Lt), ("<=", Cmp::Le), (">", Cmp::Gt), (">=", Cmp::Ge)];
        self.eat_one_of(&comparisons).map(Relation::Compare).or_else(|| self.eat("in").then_some(Relation::In))
    }

    fn sum(&mut self) -> ParseResult<Ast> {
        self.run(&[("+", Arith::Add), ("-", Arith::Sub)], |parser| {
            parser.run(&[("*", Arith::Mul), ("/", Arith::Div), ("//", Arith::FloorDiv), ("%", Arith::Mod)], Self::unary)
        })
    }

    fn run(&mut self, operators: &[(&str, Arith)], operand: fn(&mut Self) -> ParseResult<Ast>) -> ParseResult<Ast> {
        let (first, mut rest) = (operand(self)?, Vec::new());
        while let Some(operator) = self.eat_one_of(operators) {
            rest.push((operator, operand(self)?));
        }
        Ok(if rest.is_empty() { first } else { self.since(first.span.start, AstKind::Arith(Box::new(first), rest)) })
    }

    fn unary(&mut self) -> ParseResult<Ast> {
        let span = self.span();
        let (left, operator) = match self.eat_one_of(&[("-", Arith::Sub), ("+", Arith::Add)]) {
            Some(sign) => (Ast { form: AstKind::Number(0.0), span: span.clone() }, sign),
            None => match self.nested(Self::postfix)? {
                base if self.eat("**") => (base, Arith::Pow),
                value => return Ok(value),
            },
        };
        let right = self.nested(Self::unary)?;
        Ok(self.since(span.start, AstKind::Arith(Box::new(left), vec![(operator, right)])))
    }

    fn postfix(&mut self) -> ParseResult<Ast> {
        let (start, mut value) = (self.span().start, self.atom()?);
        loop {
            let form = if self.eat(".") {
                let (word, span) = (self.word(0), self.span());
                if !is_name(word) {
                    return self.unexpected("an attribute's name");
                }
                self.next += 1;
                if self.word(0) == "(" {
                    return fail(
                        span,
                        "there are no methods",
                        format!("call it as a function: `{word}({}, ...)`", &self.source[value.span]),
                    );
                }
                AstKind::Field(Box::new(value), word.into(), span)
            } else if self.eat("[") {
                let index = self.conditional()?;
                self.expect("]")?;
                AstKind::Index(Box::new([value, index]))
            } else {
                return Ok(value);
            };
            self.deeper()?;
            value = self.since(start, form);
        }
    }

    fn atom(&mut self) -> ParseResult<Ast> {
        let (token, span) = self.tokens[self.next].clone();
        if !matches!(token, Token::Number(_) | Token::Text(_) | Token::Open | Token::Word("(" | "["))
            && !is_free_name(self.word(0))
        {
            return self.unexpected("a value");
        }
        self.next += 1;
        let form = match token {
            Token::Number(number) => AstKind::Number(number),
            Token::Text(text) => AstKind::Text(text),
            Token::Open => AstKind::Format(self.format()?),
            Token::Word("(") => self.bracketed(")")?,
            Token::Word("[") => self.bracketed("]")?,
            _ if self.eat("(") => AstKind::Call(self.source[span.clone()].into(), self.separated(")", Self::argument)?),
            _ => AstKind::Name(self.source[span.clone()].into()),
        };
        Ok(self.since(span.start, form))
    }

    /// Texts and fields take turns, and a text comes first and last.
    fn format(&mut self) -> ParseResult<Vec<(Ast, Name)>> {
        let mut parts = Vec::new();
        loop {
            parts.push((self.atom()?, Name::default()));
            if self.tokens[self.next].0 == Token::Close {
                self.next += 1;
                return Ok(parts);
            }
            let field = self.conditional()?;
            let Token::Field(spec) = self.tokens[self.next].0.clone() else { return self.unexpected("`}`") };
            self.next += 1;
            parts.push((field, spec));
        }
    }

    /// A list, a comprehension, or one value in round brackets. A tuple is a list.
    fn bracketed(&mut self, close: &str) -> ParseResult<AstKind> {
        let mut items = self.separated(close, Self::comprehension)?;
        let ends_in_comma = self.tokens[self.next - 2].0 == Token::Word(",");
        let is_bare = |item: &Ast| matches!(item.form, AstKind::Comprehension(..)) && !item.is_bracketed();
        Ok(match &items[..] {
            [only] if !ends_in_comma && (close == ")" || is_bare(only)) => items.remove(0).form,
            _ => AstKind::List(items),
        })
    }

    fn separated<T>(&mut self, close: &str, item: fn(&mut Self) -> ParseResult<T>) -> ParseResult<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(",") {
                self.expect(close)?;
                break;
            }
        }
        Ok(items)
    }

    fn argument(&mut self) -> ParseResult<Argument> {
        let key = (is_name(self.word(0)) && self.word(1) == "=").then(|| (self.word(0).into(), self.span()));
        self.next += if key.is_some() { 2 } else { 0 };
        Ok(Argument { key, value: self.comprehension()? })
    }
}
