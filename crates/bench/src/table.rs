//! The results as a Markdown table, a row at a time. The first executable is the peer.

use crate::measure::Sample;

const SUMMARY: &str = "geometric mean";

pub struct Table {
    executables: Vec<String>,
    name_width: usize,
    /// The rows in which every executable ran.
    complete: Vec<Vec<Sample>>,
}

impl Table {
    pub fn new<'a>(executables: Vec<String>, workloads: impl Iterator<Item = &'a str>) -> Table {
        let name_width = workloads.map(str::len).fold(SUMMARY.len(), usize::max);
        Table { executables, name_width, complete: Vec::new() }
    }

    fn titles(&self) -> Vec<String> {
        let titles = self.executables.iter().enumerate().flat_map(|(index, name)| {
            let speedup = (index > 0).then(|| "speed-up".to_owned());
            [format!("{name} ms"), "MiB".to_owned()].into_iter().chain(speedup)
        });
        titles.map(|title| format!("{title:>8}")).collect()
    }

    fn line(&self, name: &str, cells: &[String]) -> String {
        let mut line = format!("| {name:0$} |", self.name_width);
        for (cell, title) in cells.iter().zip(self.titles()) {
            line += &format!(" {cell:>0$} |", title.len());
        }
        line
    }

    pub fn header(&self) -> String {
        let rules: Vec<_> =
            self.titles().iter().map(|title| "-".repeat(title.len() - 1) + ":").collect();
        self.line("", &self.titles()) + "\n" + &self.line(&"-".repeat(self.name_width), &rules)
    }

    pub fn row(&mut self, name: &str, samples: Vec<Option<Sample>>) -> String {
        let line = self.figures(name, &samples);
        self.complete.extend(samples.into_iter().collect::<Option<Vec<_>>>());
        line
    }

    fn figures(&self, name: &str, samples: &[Option<Sample>]) -> String {
        let mut cells = Vec::new();
        for (index, sample) in samples.iter().enumerate() {
            cells.push(sample.map_or("failed".into(), |it| format!("{:.1}", it.milliseconds)));
            cells.push(sample.map_or(String::new(), |it| format!("{:.1}", it.peak_mebibytes)));
            if index > 0 {
                let ratio =
                    samples[0].zip(*sample).map(|(peer, it)| peer.milliseconds / it.milliseconds);
                cells.push(ratio.map_or(String::new(), |ratio| format!("{ratio:.2}x")));
            }
        }
        self.line(name, &cells)
    }

    pub fn summary(&self) -> String {
        let mean = |index: usize, figure: fn(Sample) -> f64| {
            let logarithms = self.complete.iter().map(|row| figure(row[index]).ln());
            (logarithms.sum::<f64>() / self.complete.len() as f64).exp()
        };
        let means = (0..self.executables.len()).map(|index| {
            (!self.complete.is_empty()).then(|| Sample {
                milliseconds: mean(index, |it| it.milliseconds),
                peak_mebibytes: mean(index, |it| it.peak_mebibytes),
            })
        });
        self.figures(SUMMARY, &means.collect::<Vec<_>>())
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;

    #[test]
    fn the_mean_leaves_out_a_workload_that_failed() {
        let sample = |milliseconds| Some(Sample { milliseconds, peak_mebibytes: 8.0 });
        let mut table = Table::new(vec!["old".into(), "new".into()], ["a", "b", "c"].into_iter());
        let lines = [
            table.header(),
            table.row("a", vec![sample(10.0), sample(10.0)]),
            table.row("b", vec![sample(40.0), sample(10.0)]),
            table.row("c", vec![sample(99.0), None]),
            table.summary(),
        ];
        expect![[r#"
            |                |   old ms |      MiB |   new ms |      MiB | speed-up |
            | -------------- | -------: | -------: | -------: | -------: | -------: |
            | a              |     10.0 |      8.0 |     10.0 |      8.0 |    1.00x |
            | b              |     40.0 |      8.0 |     10.0 |      8.0 |    4.00x |
            | c              |     99.0 |      8.0 |   failed |          |          |
            | geometric mean |     20.0 |      8.0 |     10.0 |      8.0 |    2.00x |"#]]
        .assert_eq(&lines.join("\n"));
    }
}
