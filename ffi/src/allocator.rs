//! The system's allocator, with freed blocks kept for the next step.
//!
//! A step copies thousands of small parts of the world, and then frees as many of the same sizes. The system would merge
//! each with its neighbours and split it again, which in a large world is a third of the step. The allocators that avoid
//! this keep state for each thread, which clashes with a game's own and outlives the library.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::UnsafeCell;
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicBool, Ordering};

/// The size of a block that can be kept is rounded up to a multiple of this, and it is aligned so.
const UNIT: usize = 8;
const LARGEST: usize = 4096;
const SIZES: usize = LARGEST / UNIT + 1;
/// The most bytes that are kept.
const MOST_KEPT: usize = 16 << 20;

/// What a kept block begins with: the next of its size.
struct Block(Option<NonNull<Block>>);

struct KeptBlocks {
    /// The latest of each size, by its number of units.
    latest: [Option<NonNull<Block>>; SIZES],
    bytes: usize,
    /// The size that is given back first. It goes round, so that none which is out of use can fill the room.
    oldest: usize,
    worlds: usize,
}

pub(crate) struct Allocator {
    /// Not a `Mutex`, which on some systems allocates.
    is_busy: AtomicBool,
    kept: UnsafeCell<KeptBlocks>,
}

// SAFETY: only the thread that has set `is_busy` touches `kept`.
unsafe impl Sync for Allocator {}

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
    #[inline]
    fn take(&mut self, units: usize) -> Option<NonNull<Block>> {
        let block = self.latest[units]?;
        // SAFETY: kept blocks are ours, and `keep` has written each.
        self.latest[units] = unsafe { block.as_ref() }.0.inspect(|next| stage::prefetch(unsafe { next.as_ref() }));
        self.bytes -= units * UNIT;
        Some(block)
    }

    /// The block must be from the system, of this size, and free.
    #[inline]
    unsafe fn keep(&mut self, block: NonNull<Block>, units: usize) {
        unsafe { block.write(Block(self.latest[units].replace(block))) };
        self.bytes += units * UNIT;
        self.give_back_beyond(if self.worlds == 0 { 0 } else { MOST_KEPT });
    }

    #[inline]
    fn give_back_beyond(&mut self, bytes: usize) {
        while self.bytes > bytes {
            match self.take(self.oldest) {
                // SAFETY: it came from the system with this layout.
                Some(block) => unsafe { System.dealloc(block.as_ptr().cast(), layout_of(self.oldest)) },
                None => self.oldest = (self.oldest + 1) % SIZES,
            }
        }
    }
}

impl Allocator {
    pub(crate) const fn new() -> Self {
        let kept = KeptBlocks { latest: [None; SIZES], bytes: 0, oldest: 0, worlds: 0 };
        Self { is_busy: AtomicBool::new(false), kept: UnsafeCell::new(kept) }
    }

    /// `None` while another thread is here. The caller then goes to the system, so that no step waits for a read.
    #[inline]
    fn with_kept<T>(&self, work: impl FnOnce(&mut KeptBlocks) -> T) -> Option<T> {
        if self.is_busy.swap(true, Ordering::Acquire) {
            return None;
        }
        // SAFETY: this thread has set `is_busy`.
        let result = work(unsafe { &mut *self.kept.get() });
        self.is_busy.store(false, Ordering::Release);
        Some(result)
    }

    /// Blocks are kept only while there is a world, so that a library which is unloaded leaves none behind.
    pub(crate) fn count_worlds(&self, change: isize) {
        let count = |kept: &mut KeptBlocks| {
            kept.worlds = kept.worlds.saturating_add_signed(change);
            kept.give_back_beyond(if kept.worlds == 0 { 0 } else { MOST_KEPT });
        };
        while self.with_kept(count).is_none() {
            std::thread::yield_now();
        }
    }
}

// SAFETY: every block comes from the system and goes back to it with one layout, which is at least as large and as aligned
// as the caller's. A block is kept only once it is freed, and handed out only once it is no longer kept.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Some(units) = units(layout) else { return unsafe { System.alloc(layout) } };
        let kept = self.with_kept(|kept| kept.take(units)).flatten();
        kept.map_or_else(|| unsafe { System.alloc(layout_of(units)) }, |block| block.as_ptr().cast())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        unsafe { System.alloc_zeroed(units(layout).map_or(layout, layout_of)) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let Some(units) = units(layout) else { return unsafe { System.dealloc(block, layout) } };
        if self.with_kept(|kept| unsafe { kept.keep(NonNull::new_unchecked(block.cast()), units) }).is_none() {
            unsafe { System.dealloc(block, layout_of(units)) };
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
    use super::*;

    impl Allocator {
        fn kept_bytes(&self) -> usize {
            self.with_kept(|kept| kept.bytes).unwrap()
        }
    }

    #[test]
    fn blocks_are_kept_up_to_the_limit_and_only_while_there_is_a_world() {
        let allocator = Allocator::new();
        let churn = |size: usize, count: usize| {
            let layout = Layout::from_size_align(size, 1).unwrap();
            let blocks: Vec<_> = (0..count).map(|_| unsafe { allocator.alloc(layout) }).collect();
            blocks.iter().for_each(|block| unsafe { allocator.dealloc(*block, layout) });
            allocator.kept_bytes()
        };
        assert_eq!(churn(100, 10), 0);
        allocator.count_worlds(1);
        assert_eq!([churn(100, 10), churn(97, 10), churn(LARGEST + 1, 10)], [1040; 3]);
        assert_eq!(churn(LARGEST, 5000), MOST_KEPT);
        assert!(churn(1000, 100) <= MOST_KEPT && allocator.with_kept(|kept| kept.take(125)).flatten().is_some());
        allocator.count_worlds(-1);
        assert_eq!((allocator.kept_bytes(), churn(100, 10)), (0, 0));
    }

    #[test]
    fn threads_that_share_it_never_get_each_others_blocks() {
        let allocator = &Allocator::new();
        allocator.count_worlds(1);
        let work = |thread: usize| {
            let mut held = Vec::<(*mut u8, Layout, u8)>::new();
            for turn in 0..20_000_usize {
                let random = (turn + thread).wrapping_mul(0x9e37_79b9) >> 7;
                let size = [1, 8, 20, 24, LARGEST, LARGEST + 1][random % 6];
                let (mut block, mut layout, mut mark, mut checked) =
                    (ptr::null_mut(), Layout::from_size_align(size, [1, 8, 64][random / 6 % 3]).unwrap(), 0, size);
                if held.len() == 50 {
                    (block, layout, mark) = held.swap_remove(random / 18 % 50);
                    checked = size.min(layout.size());
                }
                unsafe {
                    block = if block.is_null() {
                        allocator.alloc_zeroed(layout)
                    } else {
                        allocator.realloc(block, layout, size)
                    };
                    let bytes = std::slice::from_raw_parts(block, checked);
                    assert!(block.addr() % layout.align() == 0 && bytes[0] == mark && bytes[checked - 1] == mark);
                    block.write_bytes(random as u8, size);
                }
                held.push((block, Layout::from_size_align(size, layout.align()).unwrap(), random as u8));
            }
            held.into_iter().for_each(|(block, layout, _)| unsafe { allocator.dealloc(block, layout) });
        };
        std::thread::scope(|scope| (0..4).for_each(|thread| _ = scope.spawn(move || work(thread))));
        allocator.count_worlds(-1);
        assert_eq!(allocator.kept_bytes(), 0);
    }
}
