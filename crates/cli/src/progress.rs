//! A progress bar on standard error, when that is a terminal.

use std::sync::Mutex;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use unmoved_engine::{Progress, some_of};

#[derive(Default)]
pub struct Bar(Mutex<Option<Drawn>>);

struct Drawn {
    bar: ProgressBar,
    running: Vec<String>,
}

impl Bar {
    fn update(&self, change: impl FnOnce(&mut Drawn)) {
        if let Some(drawn) = self.0.lock().expect("drawing does not panic").as_mut() {
            change(drawn);
            drawn.bar.set_message(some_of(&drawn.running));
            if Some(drawn.bar.position()) == drawn.bar.length() {
                drawn.bar.finish_and_clear();
            }
        }
    }
}

impl Progress for Bar {
    fn planned(&self, scenarios: usize) {
        let bar = ProgressBar::new(scenarios as u64);
        if bar.is_hidden() {
            return;
        }
        let style = ProgressStyle::with_template("{spinner} {bar:20} {pos}/{len} {elapsed} {wide_msg}");
        bar.set_style(style.expect("the template is valid"));
        bar.enable_steady_tick(Duration::from_millis(120));
        *self.0.lock().expect("drawing does not panic") = Some(Drawn { bar, running: Vec::new() });
    }

    fn started(&self, scenario: &str) {
        self.update(|drawn| drawn.running.push(scenario.to_owned()));
    }

    fn finished(&self, scenario: &str) {
        self.update(|drawn| {
            drawn.running.retain(|name| name != scenario);
            drawn.bar.inc(1);
        });
    }
}
