//! Sources under edit, and the splices that lead to them from the text as given.

use alloc::string::String;
use alloc::vec::Vec;

use crate::base::order::Order;
use crate::base::origin::Source;
use crate::report::Edit;

/// Replaces a range of bytes in one source.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Splice {
    pub source: usize,
    pub start: usize,
    pub end: usize,
    pub text: String,
}

impl Splice {
    pub(super) fn growth(&self) -> isize {
        self.text.len() as isize - (self.end - self.start) as isize
    }
}

#[derive(Clone, Debug)]
pub struct Draft {
    pub sources: Vec<Source>,
    /// To the text as given, in order and apart.
    pub splices: Vec<Splice>,
    /// Since the last fork, each to the text as the one before left it.
    recent: Vec<Splice>,
}

impl Draft {
    pub fn new(sources: &[Source]) -> Self {
        Self { sources: sources.into(), splices: Vec::new(), recent: Vec::new() }
    }

    pub(super) fn fork(&self) -> Self {
        Self { recent: Vec::new(), ..self.clone() }
    }

    /// Where an offset into the text as it was at the fork is now.
    pub(super) fn moved(&self, source: usize, offset: usize) -> usize {
        let own = self.recent.iter().filter(|it| it.source == source);
        own.fold(offset, |at, it| if at >= it.end { at.saturating_add_signed(it.growth()) } else { at })
    }

    /// `new` is to the text as it is now. It merges with the earlier splices that it touches.
    pub fn splice(&mut self, new: Splice) {
        let now = self.sources[new.source].text.clone();
        let (mut from, mut to, mut before, mut within) = (new.start, new.end, 0, 0);
        self.splices.retain(|old| {
            let start = old.start.saturating_add_signed(before + within);
            let end = start + old.text.len();
            if old.source != new.source || start > new.end {
                return true;
            }
            if end < new.start {
                before += old.growth();
                return true;
            }
            (from, to, within) = (from.min(start), to.max(end), within + old.growth());
            false
        });
        self.splices.push(Splice {
            source: new.source,
            start: from.saturating_add_signed(-before),
            end: to.saturating_add_signed(-before - within),
            text: [&now[from..new.start], &new.text, &now[new.end..to]].concat(),
        });
        self.splices.order_by_key(|it| (it.source, it.start));
        self.sources[new.source].text = [&now[..new.start], &new.text, &now[new.end..]].concat().into();
        self.recent.push(new);
    }

    pub fn edits(&self) -> Vec<Edit> {
        self.as_edits(&self.splices)
    }

    pub(super) fn as_edits(&self, splices: &[Splice]) -> Vec<Edit> {
        let edit = |it: &Splice| Edit {
            file: self.sources[it.source].name.clone(),
            start: it.start as u32,
            end: it.end as u32,
            text: it.text.clone(),
        };
        splices.iter().map(edit).collect()
    }
}
