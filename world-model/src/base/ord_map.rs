//! A copy-on-write B-tree. A clone is O(1), and a later write copies one small node on each level.

use std::borrow::Borrow;
use std::fmt::{self, Debug};
use std::ops::{Bound, Index, RangeBounds};

use arrayvec::ArrayVec;

use super::Shared;

const WIDTH: usize = 16;

/// In the order of their keys. In a tree, none is empty.
type Entries<K, V> = Shared<ArrayVec<(K, V), WIDTH>>;

#[derive(Clone)]
enum BTreeNode<K, V> {
    Leaf(Entries<K, V>),
    /// Each child with a key that is above all before it and above none in it. The first child's is not kept true.
    Branch(Entries<K, BTreeNode<K, V>>),
}

/// How many entries at the start have a key that passes. At this width a scan beats a binary search, unless the keys
/// are names or the like, which take long to compare.
#[inline]
fn count<K, V>(entries: &[(K, V)], passes: impl Fn(&K) -> bool) -> usize {
    if std::mem::needs_drop::<K>() {
        return entries.partition_point(|(key, _)| passes(key));
    }
    entries.iter().take_while(|(key, _)| passes(key)).count()
}

/// Returns the part that it split off, if there was no room.
fn insert_at<K, V>(entries: &mut ArrayVec<(K, V), WIDTH>, at: usize, entry: (K, V)) -> Option<Entries<K, V>> {
    if !entries.is_full() {
        entries.insert(at, entry);
        return None;
    }
    // Keys often come in order, and then leave nodes nearly full.
    let kept = if at == WIDTH { WIDTH - 2 } else { WIDTH / 2 };
    let mut right: ArrayVec<_, WIDTH> = entries.drain(kept..).collect();
    if at < kept {
        entries.insert(at, entry)
    } else {
        right.insert(at - kept, entry)
    }
    Some(Shared::new(right))
}

impl<K, V> BTreeNode<K, V> {
    fn len(&self) -> usize {
        match self {
            Self::Leaf(entries) => entries.len(),
            Self::Branch(children) => children.len(),
        }
    }

    /// The rest of a leaf, from the first key that is not before.
    fn starting(&self, is_before: impl Fn(&K) -> bool + Copy) -> &[(K, V)] {
        match self {
            Self::Leaf(entries) => &entries[count(entries, is_before)..],
            Self::Branch(children) => {
                let mut found = children[count(&children[1..], is_before)..].iter().map(|c| c.1.starting(is_before));
                found.find(|entries| !entries.is_empty()).unwrap_or_default()
            }
        }
    }

    /// The start of a leaf, up to the last key that is within.
    fn ending(&self, is_within: impl Fn(&K) -> bool + Copy) -> &[(K, V)] {
        match self {
            Self::Leaf(entries) => &entries[..count(entries, is_within)],
            Self::Branch(children) => {
                let mut found = children[..=count(&children[1..], is_within)].iter().map(|c| c.1.ending(is_within));
                found.rfind(|entries| !entries.is_empty()).unwrap_or_default()
            }
        }
    }
}

impl<K: Ord + Clone, V: Clone> BTreeNode<K, V> {
    fn first_key(&self) -> K {
        match self {
            Self::Leaf(entries) => entries[0].0.clone(),
            Self::Branch(children) => children[0].0.clone(),
        }
    }

    /// Returns the node that it split off. The value that it replaced goes to `old`.
    fn insert(&mut self, key: K, value: V, old: &mut Option<V>) -> Option<Self> {
        match self {
            Self::Leaf(entries) => {
                let entries = Shared::make_mut(entries);
                let at = count(entries, |other| *other < key);
                let Some(entry) = entries.get_mut(at).filter(|entry| entry.0 == key) else {
                    return insert_at(entries, at, (key, value)).map(Self::Leaf);
                };
                *old = Some(std::mem::replace(&mut entry.1, value));
                None
            }
            Self::Branch(children) => {
                let children = Shared::make_mut(children);
                let at = count(&children[1..], |other| *other <= key);
                let right = children[at].1.insert(key, value, old)?;
                insert_at(children, at + 1, (right.first_key(), right)).map(Self::Branch)
            }
        }
    }

    /// It may leave itself empty.
    fn remove<Q: Ord + ?Sized>(&mut self, key: &Q) -> Option<(K, V)>
    where
        K: Borrow<Q>,
    {
        match self {
            Self::Leaf(entries) => {
                let at = count(entries, |other| other.borrow() < key);
                entries.get(at).filter(|entry| entry.0.borrow() == key)?;
                Some(Shared::make_mut(entries).remove(at))
            }
            Self::Branch(children) => {
                let children = Shared::make_mut(children);
                let at = count(&children[1..], |other| other.borrow() <= key);
                let removed = children[at].1.remove(key)?;
                Self::tidy(children, at);
                Some(removed)
            }
        }
    }

    fn remove_first(&mut self) -> (K, V) {
        match self {
            Self::Leaf(entries) => Shared::make_mut(entries).remove(0),
            Self::Branch(children) => {
                let children = Shared::make_mut(children);
                let removed = children[0].1.remove_first();
                if children[0].1.len() == 0 {
                    children.remove(0);
                }
                removed
            }
        }
    }

    /// Drops a child that is empty, or merges one that is small with a neighbour that has room.
    fn tidy(children: &mut ArrayVec<(K, Self), WIDTH>, at: usize) {
        match children[at].1.len() {
            0 => return drop(children.remove(at)),
            len if len >= WIDTH / 2 => return,
            _ => {}
        }
        let fit = |right: &usize| children[right - 1].1.len() + children[*right].1.len() < WIDTH;
        let Some(right) = (at.max(1)..children.len().min(at + 2)).find(fit) else { return };
        let (key, merged) = children.remove(right);
        match (&mut children[right - 1].1, merged) {
            (Self::Leaf(left), Self::Leaf(right)) => Shared::make_mut(left).extend(Shared::unwrap_or_clone(right)),
            (Self::Branch(left), Self::Branch(right)) => {
                let mut right = Shared::unwrap_or_clone(right);
                right[0].0 = key;
                Shared::make_mut(left).extend(right);
            }
            _ => unreachable!("all leaves are at one depth"),
        }
    }
}

/// A map in the order of its keys. Cheap to clone.
#[derive(Clone)]
pub struct OrdMap<K, V> {
    root: Option<BTreeNode<K, V>>,
    len: usize,
}

impl<K, V> Default for OrdMap<K, V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K, V> OrdMap<K, V> {
    pub const fn new() -> Self {
        Self { root: None, len: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn clear(&mut self) {
        *self = Self::new();
    }

    /// Whether one is an unchanged clone of the other.
    pub fn ptr_eq(&self, other: &Self) -> bool {
        match (&self.root, &other.root) {
            (Some(BTreeNode::Leaf(a)), Some(BTreeNode::Leaf(b))) => Shared::ptr_eq(a, b),
            (Some(BTreeNode::Branch(a)), Some(BTreeNode::Branch(b))) => Shared::ptr_eq(a, b),
            (a, b) => a.is_none() && b.is_none(),
        }
    }

    /// The leaf that is reached by taking, at each branch, the child that `choose` names.
    #[inline]
    fn leaf(&self, choose: impl Fn(&[(K, BTreeNode<K, V>)]) -> usize) -> &[(K, V)] {
        let Some(mut node) = self.root.as_ref() else { return &[] };
        loop {
            match node {
                BTreeNode::Leaf(entries) => return entries,
                BTreeNode::Branch(children) => node = &children[choose(children)].1,
            }
        }
    }

    pub fn get_min(&self) -> Option<&(K, V)> {
        self.leaf(|_| 0).first()
    }

    pub fn get_max(&self) -> Option<&(K, V)> {
        self.leaf(|children| children.len() - 1).last()
    }
}

impl<K: Ord, V> OrdMap<K, V> {
    pub fn get<Q: Ord + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.get_key_value(key).map(|(_, value)| value)
    }

    pub fn get_key_value<Q: Ord + ?Sized>(&self, key: &Q) -> Option<(&K, &V)>
    where
        K: Borrow<Q>,
    {
        let entries = self.leaf(|children| count(&children[1..], |other| other.borrow() <= key));
        let (found, value) = entries.get(count(entries, |other| other.borrow() < key))?;
        (found.borrow() == key).then_some((found, value))
    }

    pub fn contains_key<Q: Ord + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.get(key).is_some()
    }

    pub fn iter(&self) -> Iter<'_, K, V> {
        Iter { root: self.root.as_ref(), front: self.leaf(|_| 0), back: self.leaf(|children| children.len() - 1) }
    }

    pub fn keys(&self) -> impl DoubleEndedIterator<Item = &K> + Clone {
        self.iter().map(|(key, _)| key)
    }

    pub fn values(&self) -> impl DoubleEndedIterator<Item = &V> + Clone {
        self.iter().map(|(_, value)| value)
    }

    pub fn range(&self, range: impl RangeBounds<K>) -> Iter<'_, K, V> {
        let is_before = |key: &K| !(range.start_bound(), Bound::Unbounded).contains(key);
        let is_within = |key: &K| (Bound::Unbounded, range.end_bound()).contains(key);
        let Some(root) = &self.root else { return self.iter() };
        let front = root.starting(is_before);
        let (front, back) = match count(front, is_within) {
            within if within < front.len() || within == 0 => (&front[..within], &front[..within]),
            _ => (front, root.ending(is_within)),
        };
        Iter { root: Some(root), front, back }
    }
}

impl<K: Ord + Clone, V: Clone> OrdMap<K, V> {
    pub fn get_mut<Q: Ord + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        let mut node = self.root.as_mut()?;
        loop {
            match node {
                BTreeNode::Leaf(entries) => {
                    let at = count(entries, |other| other.borrow() < key);
                    entries.get(at).filter(|entry| entry.0.borrow() == key)?;
                    return Some(&mut Shared::make_mut(entries)[at].1);
                }
                BTreeNode::Branch(children) => {
                    let at = count(&children[1..], |other| other.borrow() <= key);
                    node = &mut Shared::make_mut(children)[at].1;
                }
            }
        }
    }

    pub fn get_or_insert_with(&mut self, key: K, make: impl FnOnce() -> V) -> &mut V {
        if !self.contains_key(&key) {
            self.insert(key.clone(), make());
        }
        self.get_mut(&key).expect("it has just been inserted")
    }

    pub fn or_default(&mut self, key: K) -> &mut V
    where
        V: Default,
    {
        self.get_or_insert_with(key, V::default)
    }

    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        let mut old = None;
        let root = self.root.get_or_insert_with(|| BTreeNode::Leaf(Shared::default()));
        if let Some(right) = root.insert(key, value, &mut old) {
            let children = [root.clone(), right].map(|child| (child.first_key(), child));
            *root = BTreeNode::Branch(Shared::new(children.into_iter().collect()));
        }
        self.len += usize::from(old.is_none());
        old
    }

    pub fn remove<Q: Ord + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        let (_, value) = self.root.as_mut()?.remove(key)?;
        self.shrink();
        Some(value)
    }

    pub fn remove_min(&mut self) -> Option<(K, V)> {
        let first = self.root.as_mut()?.remove_first();
        self.shrink();
        Some(first)
    }

    /// After a removal.
    fn shrink(&mut self) {
        self.len -= 1;
        if self.len == 0 {
            self.root = None;
        }
        while let Some(BTreeNode::Branch(children)) = &self.root
            && let [(_, only)] = &children[..]
        {
            self.root = Some(only.clone());
        }
    }
}

/// Runs from the first of `front` to the last of `back`, which are parts of leaves. It finds the next leaf from the root.
pub struct Iter<'a, K, V> {
    root: Option<&'a BTreeNode<K, V>>,
    front: &'a [(K, V)],
    back: &'a [(K, V)],
}

impl<K, V> Clone for Iter<'_, K, V> {
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

impl<'a, K: Ord, V> Iterator for Iter<'a, K, V> {
    type Item = (&'a K, &'a V);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let entry = self.front.split_off_first()?;
        if std::ptr::eq(entry, self.back.last()?) {
            (self.front, self.back) = (&[], &[]);
        } else if self.front.is_empty() {
            self.front = self.root?.starting(|key| *key <= entry.0);
        }
        Some((&entry.0, &entry.1))
    }
}

impl<K: Ord, V> DoubleEndedIterator for Iter<'_, K, V> {
    fn next_back(&mut self) -> Option<Self::Item> {
        let entry = self.back.split_off_last()?;
        if std::ptr::eq(entry, self.front.first()?) {
            (self.front, self.back) = (&[], &[]);
        } else if self.back.is_empty() {
            self.back = self.root?.ending(|key| *key < entry.0);
        }
        Some((&entry.0, &entry.1))
    }
}

impl<'a, K: Ord, V> IntoIterator for &'a OrdMap<K, V> {
    type Item = (&'a K, &'a V);
    type IntoIter = Iter<'a, K, V>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<K: Ord + Clone, V: Clone> FromIterator<(K, V)> for OrdMap<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let mut map = Self::new();
        entries.into_iter().for_each(|(key, value)| _ = map.insert(key, value));
        map
    }
}

impl<K: Ord + Borrow<Q>, Q: Ord + ?Sized, V> Index<&Q> for OrdMap<K, V> {
    type Output = V;

    fn index(&self, key: &Q) -> &V {
        self.get(key).expect("the map has the key")
    }
}

impl<K: Ord, V: PartialEq> PartialEq for OrdMap<K, V> {
    fn eq(&self, other: &Self) -> bool {
        self.ptr_eq(other) || (self.len == other.len && self.iter().eq(other))
    }
}

impl<K: Ord + Debug, V: Debug> Debug for OrdMap<K, V> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_map().entries(self).finish()
    }
}
