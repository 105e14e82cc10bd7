//! Keeps YAML's punctuation out of expressions.
//!
//! To YAML, `[linked(a, "x", b)]` is three items, `say("Look: here")` is a map, `"x" in a.jobs` is an error, and
//! `! a.dead` is `a.dead` with a tag. Before parsing, such characters are swapped for noncharacters, one for one so
//! that columns hold, and each scalar has them swapped back.

const SHIELDED: &[u8] = b",:#[]{}\"'!";
/// The first of Unicode's noncharacters, which are set aside for a program's own use.
const FIRST_STAND_IN: u32 = 0xfdd0;
/// How many times over the searches for closing brackets may read the text. Only one that is full of unclosed brackets
/// comes near it.
const READINGS: usize = 16;

fn shielded(stand_in: char) -> Option<char> {
    SHIELDED.get(u32::from(stand_in).checked_sub(FIRST_STAND_IN)? as usize).map(|&byte| byte.into())
}

/// The text with its expressions shielded, if any needs it. And the most tokens that the parser will hold back at once.
pub(super) fn raise(text: &str) -> (Option<String>, usize) {
    let fuel = READINGS * (text.len() + 1000);
    let mut scanner = Scanner {
        text: text.as_bytes(),
        at: 0,
        line_start: 0,
        flow: 0,
        fuel,
        swaps: Vec::new(),
        held: HeldBack::default(),
    };
    scanner.scan();
    if scanner.swaps.is_empty() || text.chars().any(|c| shielded(c).is_some()) {
        return (None, scanner.held.most);
    }
    let mut swaps = scanner.swaps.into_iter().peekable();
    let swap = |(at, c): (usize, char)| match swaps.next_if_eq(&at) {
        None => c,
        Some(_) => {
            let index = SHIELDED.iter().position(|&byte| char::from(byte) == c);
            index.and_then(|index| char::from_u32(FIRST_STAND_IN + index as u32)).unwrap_or(' ')
        }
    };
    (Some(text.char_indices().map(swap).collect()), scanner.held.most)
}

pub(super) fn lower(text: &str) -> String {
    text.chars().map(|c| shielded(c).unwrap_or(c)).collect()
}

/// Follows YAML's tokens just far enough to know where a plain scalar starts.
struct Scanner<'a> {
    text: &'a [u8],
    at: usize,
    line_start: usize,
    /// How many flow lists and maps are open.
    flow: usize,
    /// The bytes that searches for closing brackets may still read.
    fuel: usize,
    /// In order, the offsets of characters to shield, and of odd spaces to make plain.
    swaps: Vec<usize>,
    held: HeldBack,
}

/// The parser holds back the tokens of a flow list or map until its end, if a `:` there would make it a key.
#[derive(Default)]
struct HeldBack {
    /// The depth of the outermost such list or map.
    depth: Option<usize>,
    tokens: usize,
    most: usize,
}

impl HeldBack {
    /// Notes the first byte of a token at this depth. `keyed` says whether its line has had a key.
    fn note(&mut self, byte: u8, depth: usize, keyed: bool) {
        if self.depth.is_some_and(|held| depth <= held) {
            self.depth = None;
        }
        if self.depth.is_none() && matches!(byte, b'[' | b'{') && (depth > 0 || !keyed) {
            (self.depth, self.tokens) = (Some(depth), 0);
        }
        self.tokens += usize::from(self.depth.is_some() && !byte.is_ascii_whitespace());
        self.most = self.most.max(self.tokens);
    }
}

impl Scanner<'_> {
    /// Past the end, every line is empty.
    fn byte(&self, at: usize) -> u8 {
        self.text.get(at).copied().unwrap_or(b'\n')
    }

    fn rest(&self, at: usize) -> &[u8] {
        self.text.get(at..).unwrap_or_default()
    }

    /// Text pasted from a web page has no-break spaces.
    fn is_no_break_space(&self, at: usize) -> bool {
        self.rest(at).starts_with("\u{a0}".as_bytes())
    }

    fn is_blank(&self, at: usize) -> bool {
        matches!(self.byte(at), b' ' | b'\t' | b'\n') || self.is_no_break_space(at)
    }

    fn skip(&self, from: usize, skipped: impl Fn(u8) -> bool) -> usize {
        from + self.rest(from).iter().take_while(|&&byte| skipped(byte)).count()
    }

    fn scan(&mut self) {
        // Whether this line has had a token, and a key.
        let (mut begun, mut keyed) = (false, false);
        while self.at < self.text.len() {
            let (at, byte) = (self.at, self.byte(self.at));
            self.at += 1;
            self.held.note(byte, self.flow, keyed);
            match byte {
                b'\n' => (self.line_start, begun, keyed) = (self.at, false, false),
                b' ' => {}
                b'\t' => self.swaps.extend(begun.then_some(at)),
                _ if self.is_no_break_space(at) => {
                    self.swaps.push(at);
                    self.at += 1;
                }
                b'#' => self.at = self.skip(at, |byte| byte != b'\n'),
                b'-' | b'?' | b':' if self.is_blank(self.at) => (begun, keyed) = (true, keyed || byte == b':'),
                b':' | b',' if self.flow > 0 => {}
                b'[' if self.group_end(at).is_some_and(|end| self.is_operator(end)) => self.plain(at, false),
                b'[' | b'{' => self.flow += 1,
                b']' | b'}' => self.flow = self.flow.saturating_sub(1),
                b'"' | b'\'' => match self.quote_end(at, true) {
                    Some(end) if self.is_operator(end) => self.plain(at, false),
                    end => self.at = end.unwrap_or(self.text.len()),
                },
                b'|' | b'>' => self.block_scalar(),
                b'!' if self.byte(self.at) != b'!' => self.plain(at, false),
                b'&' | b'*' | b'!' => self.at = self.skip(at, |byte| !b" \t\n,]}".contains(&byte)),
                _ => self.plain(at, keyed && self.is_loop(at)),
            }
        }
    }

    /// Whether an expression goes on at `at`, where YAML would have the value end.
    fn is_operator(&self, at: usize) -> bool {
        let rest = self.rest(self.skip(at, |byte| byte == b' '));
        ["=", "!=", "<", ">", "+", "in ", "not in ", "if "].iter().any(|operator| rest.starts_with(operator.as_bytes()))
    }

    /// Whether `for x in` starts here.
    fn is_loop(&self, at: usize) -> bool {
        self.rest(at).starts_with(b"for ")
            && self.rest(self.skip(at + 4, |byte| !byte.is_ascii_whitespace())).starts_with(b" in ")
    }

    /// Passes a plain scalar that starts at `start`. In a loop, colons are the loop's own.
    fn plain(&mut self, start: usize, is_loop: bool) {
        // The last word or sign, which tells `a.job == "x, y"` from prose that happens to hold a quote.
        let mut last = start..start;
        self.at = start;
        loop {
            let (at, byte) = (self.at, self.byte(self.at));
            let in_code =
                at == start || matches!(&self.text[last.clone()], [.., b'=' | b'+' | b'('] | b"in" | b"if" | b"else");
            let end = match byte {
                b'(' if at > start && self.byte(at - 1).is_ascii_alphanumeric() => self.group_end(at),
                b'[' if in_code => self.group_end(at),
                b'"' | b'\'' if in_code => self.quote_end(at, false),
                b'!' | b':' if at == start && byte == b'!' || is_loop => Some(at + 1),
                _ if at == start => None,
                b'\n' => return,
                b'#' if self.is_blank(at - 1) => return,
                b':' if self.is_blank(at + 1) => return,
                b',' | b'[' | b']' | b'{' | b'}' if self.flow > 0 => return,
                _ => None,
            };
            if let Some(end) = end {
                let is_hazard = |&at: &usize| at == start || b",:#[]{}".contains(&self.text[at]) || is_loop;
                self.swaps.extend((at..end).filter(|&at| SHIELDED.contains(&self.text[at])).filter(is_hazard));
            } else if at == start && SHIELDED.contains(&byte) && !b",:]}".contains(&byte) {
                self.swaps.push(at);
            }
            self.at = end.unwrap_or(at + 1);
            if byte != b' ' {
                last = if last.end == at { last.start..self.at } else { at..self.at };
            }
        }
    }

    /// Just past the quote that closes the one at `start`.
    fn quote_end(&self, start: usize, may_span_lines: bool) -> Option<usize> {
        let (quote, mut at) = (self.text[start], start + 1);
        loop {
            match *self.text.get(at)? {
                b'\n' if !may_span_lines => return None,
                b'\\' if quote == b'"' => at += 2,
                b'\'' if quote == b'\'' && self.byte(at + 1) == b'\'' => at += 2,
                byte if byte == quote => return Some(at + 1),
                _ => at += 1,
            }
        }
    }

    /// Just past the bracket that closes the one at `start`. It may be on a later line only after a comma.
    fn group_end(&mut self, start: usize) -> Option<usize> {
        let closing = if self.text[start] == b'(' { b')' } else { b']' };
        let (mut depth, mut at, mut last) = (0, start, b'(');
        while self.fuel > 0 {
            let mut next = at + 1;
            match *self.text.get(at)? {
                b'(' | b'[' => depth += 1,
                byte @ (b')' | b']') if depth == 1 => return (byte == closing).then_some(next),
                b')' | b']' => depth -= 1,
                b'"' | b'\'' => next = self.quote_end(at, false).unwrap_or_else(|| self.skip(at, |byte| byte != b'\n')),
                b'#' | b'{' | b'}' => break,
                b'\n' if !matches!(last, b',' | b'(') || closing == b']' => break,
                _ => {}
            }
            if !self.is_blank(at) {
                last = self.text[at];
            }
            (self.fuel, at) = (self.fuel.saturating_sub(next - at), next);
        }
        None
    }

    /// Passes the lines of a `|` or `>` scalar: those as deep as its first, if that is deeper than the present line.
    fn block_scalar(&mut self) {
        let indent = self.skip(self.line_start, |byte| byte == b' ') - self.line_start;
        let mut depth = None;
        self.at = self.skip(self.at, |byte| byte != b'\n');
        while self.at < self.text.len() {
            let first = self.skip(self.at + 1, |byte| byte == b' ');
            let spaces = first - (self.at + 1);
            if self.byte(first) != b'\n' && (spaces <= indent || spaces < *depth.get_or_insert(spaces)) {
                return;
            }
            self.at = self.skip(first, |byte| byte != b'\n');
        }
    }
}
