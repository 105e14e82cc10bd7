//! Markdown tables, and how figures are written in them.

/// A table whose first line is its heading.
#[derive(Default)]
pub struct Table(Vec<Vec<String>>);

impl Table {
    pub fn new(heading: &[&str]) -> Self {
        Self(vec![heading.iter().map(|&cell| cell.into()).collect()])
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.0.push(cells.into_iter().collect());
    }

    /// Adds the figures of one town. The first column brings the labels.
    pub fn column(&mut self, npcs: usize, figures: &[(&str, String)]) {
        let heading = [("NPCs", count(npcs))];
        for (index, (label, figure)) in heading.iter().chain(figures).enumerate() {
            if index == self.0.len() {
                self.0.push(vec![(*label).into()]);
            }
            self.0[index].push(figure.clone());
        }
    }

    pub fn print(&self, title: &str) {
        let width =
            |column: usize| self.0.iter().filter_map(|row| Some(row.get(column)?.chars().count())).max().unwrap_or(0);
        println!("\n### {title}\n");
        for (index, row) in self.0.iter().enumerate() {
            let cells = row.iter().enumerate().map(|(column, cell)| format!("{cell:0$}", width(column)));
            println!("| {} |", cells.collect::<Vec<_>>().join(" | "));
            if index == 0 {
                println!("|{}", (0..row.len()).map(|column| "-".repeat(width(column) + 2) + "|").collect::<String>());
            }
        }
    }
}

/// The aims, and how each fared.
pub struct Report(Table);

impl Default for Report {
    fn default() -> Self {
        Self(Table::new(&["work", "beside", "aim", "measured", "reached"]))
    }
}

impl Report {
    pub fn aim(&mut self, work: &str, beside: &str, aim: &str, measured: &str, reached: bool) {
        self.0.row([work, beside, aim, measured, if reached { "yes" } else { "no" }].map(String::from));
    }

    pub fn print(&self) {
        self.0.print("Aims");
    }
}

/// To three significant digits.
pub fn figure(number: f64) -> String {
    match number {
        99.95.. => count(number.round() as usize),
        9.995.. => format!("{number:.1}"),
        _ => format!("{number:.2}"),
    }
}

pub fn count(number: usize) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", count(number / 1000), number % 1000) }
}

pub fn time(seconds: f64) -> String {
    match seconds {
        1.0.. => format!("{} s", figure(seconds)),
        1e-3.. => format!("{} ms", figure(seconds * 1e3)),
        1e-6.. => format!("{} µs", figure(seconds * 1e6)),
        _ => format!("{} ns", figure(seconds * 1e9)),
    }
}

pub fn size(bytes: f64) -> String {
    match bytes / 1024.0 {
        kibibytes @ 1024.0.. => format!("{} MiB", figure(kibibytes / 1024.0)),
        kibibytes => format!("{} KiB", figure(kibibytes)),
    }
}

/// How Callboard's time stands to a peer's, given the peer's over Callboard's.
pub fn speed(ratio: f64) -> String {
    if ratio >= 1.0 { format!("{}× faster", figure(ratio)) } else { format!("{}× slower", figure(1.0 / ratio)) }
}
