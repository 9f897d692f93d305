//! Machine code on its way to the arena: a hot section, a cold one after it, and their labels.

use std::ops::Range;

use cranelift_assembler_x64 as x64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Label(Label),
    /// An address within [reach](Buffer::reaches).
    Address(usize),
}

impl From<Label> for Target {
    fn from(label: Label) -> Target {
        Target::Label(label)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    Hot,
    Cold,
}

#[derive(Clone, Copy)]
struct Position {
    section: Section,
    offset: u32,
}

pub struct Buffer {
    /// The section being written, and its bytes.
    section: Section,
    bytes: Vec<u8>,
    other_bytes: Vec<u8>,
    labels: Vec<Option<Position>>,
    /// The 32-bit fields to which the distance to a target is yet to be added.
    fixups: Vec<(Position, Target)>,
    reach: Range<usize>,
}

impl Buffer {
    pub fn new(reach: Range<usize>, capacity: usize) -> Buffer {
        Buffer {
            section: Section::Hot,
            bytes: Vec::with_capacity(capacity),
            other_bytes: Vec::with_capacity(capacity),
            labels: Vec::with_capacity(capacity / 16),
            fixups: Vec::with_capacity(capacity / 16),
            reach,
        }
    }

    /// Whether an instruction can name the address relative to itself.
    pub fn reaches(&self, address: usize) -> bool {
        self.reach.contains(&address)
    }

    pub fn switch_to(&mut self, section: Section) {
        if section != self.section {
            self.section = section;
            std::mem::swap(&mut self.bytes, &mut self.other_bytes);
        }
    }

    /// From the start of the section being written.
    pub fn offset(&self) -> usize {
        self.bytes.len()
    }

    /// Of both sections together.
    pub fn size(&self) -> usize {
        self.bytes.len() + self.other_bytes.len()
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(None);
        Label(self.labels.len() as u32 - 1)
    }

    pub fn bind(&mut self, label: Label) {
        self.labels[label.0 as usize] = Some(self.position(0));
    }

    pub fn here(&mut self) -> Label {
        let label = self.label();
        self.bind(label);
        label
    }

    /// Makes the last four bytes the distance to `target`.
    pub fn aim_last_field(&mut self, target: Target) {
        self.fixups.push((self.position(4), target));
    }

    /// Overwrites the four bytes before a label of the section being written.
    pub fn set_field_before(&mut self, label: Label, value: i32) {
        let end = self.bound(label).offset as usize;
        self.bytes[end - 4..end].copy_from_slice(&value.to_le_bytes());
    }

    /// From the start of the finished code.
    pub fn offset_of(&self, label: Label) -> usize {
        self.resolve(self.bound(label))
    }

    /// Copies the finished code to where it will run.
    pub fn link(&self, destination: &mut [u8]) {
        let start = destination.as_ptr() as usize;
        let (hot, cold) = destination.split_at_mut(self.bytes.len());
        hot.copy_from_slice(&self.bytes);
        cold[..self.other_bytes.len()].copy_from_slice(&self.other_bytes);
        for &(position, target) in &self.fixups {
            let offset = self.resolve(position);
            let target = match target {
                Target::Label(label) => start + self.offset_of(label),
                Target::Address(address) => address,
            };
            let field = destination[offset..].first_chunk_mut().expect("a field has four bytes");
            let distance = target.wrapping_sub(start + offset + 4) as i32;
            *field = i32::from_le_bytes(*field).wrapping_add(distance).to_le_bytes();
        }
    }

    /// How the encoder is told of a target, which it hands back in `use_target`.
    pub fn defer(&self, target: Target) -> x64::DeferredTarget {
        match target {
            Target::Label(label) => x64::DeferredTarget::Label(x64::Label(label.0)),
            Target::Address(address) => {
                debug_assert!(self.reaches(address));
                x64::DeferredTarget::Constant(x64::Constant((address - self.reach.start) as u32))
            }
        }
    }

    fn position(&self, back: usize) -> Position {
        Position { section: self.section, offset: (self.bytes.len() - back) as u32 }
    }

    fn bound(&self, label: Label) -> Position {
        self.labels[label.0 as usize].expect("the label is bound")
    }

    fn resolve(&self, position: Position) -> usize {
        debug_assert_eq!(self.section, Section::Hot);
        let start = if position.section == Section::Hot { 0 } else { self.bytes.len() };
        start + position.offset as usize
    }
}

impl x64::CodeSink for Buffer {
    #[inline]
    fn put1(&mut self, value: u8) {
        self.bytes.push(value);
    }

    #[inline]
    fn put2(&mut self, value: u16) {
        self.bytes.extend_from_slice(&value.to_le_bytes());
    }

    #[inline]
    fn put4(&mut self, value: u32) {
        self.bytes.extend_from_slice(&value.to_le_bytes());
    }

    #[inline]
    fn put8(&mut self, value: u64) {
        self.bytes.extend_from_slice(&value.to_le_bytes());
    }

    fn add_trap(&mut self, _: x64::TrapCode) {}

    fn use_target(&mut self, target: x64::DeferredTarget) {
        let target = match target {
            x64::DeferredTarget::Label(label) => Target::Label(Label(label.0)),
            x64::DeferredTarget::Constant(offset) => {
                Target::Address(self.reach.start + offset.0 as usize)
            }
            x64::DeferredTarget::None => unreachable!("every target is named"),
        };
        self.fixups.push((self.position(0), target));
    }

    fn known_offset(&self, _: x64::KnownOffset) -> i32 {
        unreachable!("every offset is given")
    }
}
