//! The system's allocator, with the blocks that one write frees kept for the next.
//!
//! A step copies thousands of small parts of the world, and then frees as many of the same sizes. The system would merge
//! each with its neighbours and split it again, which in a large world is a third of the step. The allocators that avoid
//! this keep state for each thread, which clashes with a game's own and outlives the library. Here it belongs to a world.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::{self, NonNull};

/// The size of a block that can be kept is rounded up to a multiple of this, and it is aligned so.
const UNIT: usize = 8;
const LARGEST: usize = 4096;
const SIZES: usize = LARGEST / UNIT + 1;
/// The most bytes that a world keeps.
const MOST_KEPT: usize = 16 << 20;

/// While it keeps over half of that, each write gives back so many blocks, which takes well under a millisecond.
const GIVEN_BACK: usize = 256;

/// What a kept block begins with: the next of its size.
struct Block(Option<NonNull<Block>>);

pub(crate) struct KeptBlocks {
    /// The latest of each size, by its number of units.
    latest: [Option<NonNull<Block>>; SIZES],
    bytes: usize,
    /// The size that is given back first. It goes round, so that none which is out of use can fill the room.
    next_to_go: usize,
}

// SAFETY: it owns its blocks, which any thread may give back to the system.
unsafe impl Send for KeptBlocks {}

thread_local! {
    /// Those of the world that this thread is writing to. The allocator may use `thread_local!`, and this has no destructor.
    static IN_USE: Cell<Option<NonNull<KeptBlocks>>> = const { Cell::new(None) };
}

/// The units of a block that can be kept.
#[inline]
fn units(layout: Layout) -> Option<usize> {
    (layout.size() <= LARGEST && layout.align() <= UNIT).then(|| layout.size().div_ceil(UNIT))
}

#[inline]
fn layout_of(units: usize) -> Layout {
    // SAFETY: `UNIT` is a power of two, and the size is `LARGEST` at most.
    unsafe { Layout::from_size_align_unchecked(units * UNIT, UNIT) }
}

impl KeptBlocks {
    pub(crate) fn new() -> Self {
        Self { latest: [None; SIZES], bytes: 0, next_to_go: 0 }
    }

    /// Meanwhile this thread takes its small blocks from here, and leaves them here.
    pub(crate) fn use_for<T>(&mut self, work: impl FnOnce() -> T) -> T {
        struct Restore(Option<NonNull<KeptBlocks>>);
        impl Drop for Restore {
            fn drop(&mut self) {
                IN_USE.set(self.0);
            }
        }
        self.give_back(GIVEN_BACK, MOST_KEPT / 2);
        let _even_after_a_panic = Restore(IN_USE.replace(Some(self.into())));
        work()
    }

    #[inline]
    fn take(&mut self, units: usize) -> Option<NonNull<Block>> {
        let block = self.latest[units]?;
        // SAFETY: kept blocks are ours, and `keep` has written each.
        self.latest[units] = unsafe { block.as_ref() }.0;
        // It was freed a step ago, so it has left the cache.
        self.latest[units].inspect(|next| stage::prefetch(unsafe { next.as_ref() }));
        self.bytes -= units * UNIT;
        Some(block)
    }

    /// The block must be from the system, of this size, and free.
    #[inline]
    unsafe fn keep(&mut self, block: NonNull<Block>, units: usize) {
        if self.bytes + units * UNIT > MOST_KEPT {
            return unsafe { System.dealloc(block.as_ptr().cast(), layout_of(units)) };
        }
        unsafe { block.write(Block(self.latest[units].replace(block))) };
        self.bytes += units * UNIT;
    }

    /// Until no more than so many bytes are `left`.
    fn give_back(&mut self, mut blocks: usize, left: usize) {
        while blocks > 0 && self.bytes > left {
            let Some(block) = self.take(self.next_to_go) else {
                self.next_to_go = (self.next_to_go + 1) % SIZES;
                continue;
            };
            // SAFETY: it came from the system with this layout.
            unsafe { System.dealloc(block.as_ptr().cast(), layout_of(self.next_to_go)) };
            blocks -= 1;
        }
    }
}

impl Drop for KeptBlocks {
    fn drop(&mut self) {
        self.give_back(usize::MAX, 0);
    }
}

struct Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

// SAFETY: every block comes from the system and goes back to it with one layout, which is at least as large and as aligned
// as the caller's. A block is kept only once it is freed, and handed out only once it is no longer kept. `use_for` has
// the only other way to what `IN_USE` points to, and does not take it.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Some(units) = units(layout) else { return unsafe { System.alloc(layout) } };
        let kept = IN_USE.get().and_then(|mut kept| unsafe { kept.as_mut() }.take(units));
        kept.map_or_else(|| unsafe { System.alloc(layout_of(units)) }, |block| block.as_ptr().cast())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        unsafe { System.alloc_zeroed(units(layout).map_or(layout, layout_of)) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match (units(layout), IN_USE.get()) {
            (Some(units), Some(mut kept)) => unsafe { kept.as_mut().keep(NonNull::new_unchecked(block.cast()), units) },
            (units, _) => unsafe { System.dealloc(block, units.map_or(layout, layout_of)) },
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        unsafe {
            let wanted = Layout::from_size_align_unchecked(size, layout.align());
            if units(layout).or(units(wanted)).is_none() {
                return System.realloc(block, layout, size);
            }
            let moved = self.alloc(wanted);
            if !moved.is_null() {
                ptr::copy_nonoverlapping(block, moved, size.min(layout.size()));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use super::*;

    /// Takes so many blocks, and frees them.
    fn churn(size: usize, count: usize) {
        let mut blocks = Vec::with_capacity(count.max(LARGEST));
        blocks.extend((0..count).map(|_| vec![1_u8; size]));
        black_box(blocks);
    }

    #[test]
    fn blocks_are_kept_up_to_the_limit_and_only_during_a_write() {
        let mut kept = KeptBlocks::new();
        for size in [100, 97, LARGEST + 1] {
            kept.use_for(|| churn(size, 10));
            churn(50, 10);
            assert_eq!(kept.bytes, 1040);
        }
        kept.use_for(|| churn(LARGEST, 5000));
        assert!((MOST_KEPT - LARGEST..=MOST_KEPT).contains(&kept.bytes));
        (0..20).for_each(|_| kept.use_for(|| ()));
        assert_eq!(kept.bytes, MOST_KEPT / 2);
        assert!(catch_unwind(AssertUnwindSafe(|| kept.use_for(|| panic!("a bug")))).is_err());
        assert!(IN_USE.get().is_none());
    }

    #[test]
    fn blocks_hold_their_bytes_as_they_change_size_world_and_thread() {
        let (mut lists, mut worlds) = (vec![Vec::<u8>::new(); 50], [KeptBlocks::new(), KeptBlocks::new()]);
        for round in 0..60_usize {
            let mut resize = || {
                for (mark, list) in (0..).zip(&mut lists) {
                    assert!(list.iter().all(|byte| *byte == mark));
                    let random = (round * 50 + usize::from(mark)).wrapping_mul(0x9e37_79b9) >> 7;
                    list.resize([0, 1, 8, 20, 24, LARGEST, LARGEST + 1][random % 7], mark);
                    list.shrink_to_fit();
                    assert_eq!(black_box(vec![0_u8; list.len()]).iter().max().unwrap_or(&0), &0);
                }
            };
            match worlds.get_mut(round % 3) {
                Some(kept) => kept.use_for(resize),
                None => std::thread::scope(|scope| _ = scope.spawn(&mut resize)),
            }
        }
    }
}
