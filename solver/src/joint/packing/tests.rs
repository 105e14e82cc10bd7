use super::*;

pub(super) fn item(needs: &[u32], owner: usize, weight: i128, tie_break: i128) -> PackItem {
    PackItem {
        needs: needs.into(),
        owner,
        priority: 0,
        value: PackValue { weight: weight * PackValue::GRAIN, tie_break },
    }
}

fn some_of(people: u32, size: usize, rng: &mut Rng) -> Vec<u32> {
    let mut everyone: Vec<_> = (0..people).collect();
    rng.shuffle(&mut everyone);
    everyone.truncate(size);
    everyone.sort_unstable();
    everyone
}

fn allowed(chosen: &[&PackItem], limits: &[usize]) -> bool {
    let mut needs = FxHashSet::default();
    chosen.iter().flat_map(|item| &item.needs).all(|need| needs.insert(need))
        && limits.iter().enumerate().all(|(owner, &limit)| chosen.iter().filter(|i| i.owner == owner).count() <= limit)
}

fn value_of(items: &[PackItem], limits: &[usize], packed: &PackResult) -> PackValue {
    let chosen: Vec<_> = packed.chosen.iter().map(|&index| &items[index]).collect();
    assert!(allowed(&chosen, limits));
    chosen.iter().map(|item| item.value).sum()
}

#[test]
fn small_packings_equal_brute_force() {
    for seed in 0..300 {
        let rng = &mut Rng::new(seed);
        let limits = [1 + rng.below(3), 1 + rng.below(9), usize::MAX];
        let items: Vec<_> = (0..11)
            .map(|_| {
                item(&some_of(9, rng.below(4), rng), rng.below(3), 1 + rng.below(2) as i128, rng.below(7) as i128 - 3)
            })
            .collect();
        let subsets =
            (0..1 << 11).map(|mask| (0..11).filter(|bit| mask >> bit & 1 == 1).map(|bit| &items[bit]).collect());
        let allowed = subsets.filter(|chosen: &Vec<_>| allowed(chosen, &limits));
        let best = allowed.map(|chosen| chosen.iter().map(|item| item.value).sum::<PackValue>()).max();
        let packed = pack(&items, &limits, 1_000_000, rng);
        assert!(packed.exact, "seed {seed}");
        assert_eq!(Some(value_of(&items, &limits, &packed)), best, "seed {seed}");
        let mut packing = Packing::new(items, &limits.map(Some));
        subsets::solve(&mut packing, &Vec::from_iter(0..11), 1_000_000).unwrap();
        assert_eq!(Some(packing.total), best, "seed {seed}");
    }
}

/// Every item weighs its size, so a planted partition of everyone cannot be beaten.
pub(super) fn planted(people: u32, size: usize, decoys: usize, rng: &mut Rng) -> Vec<PackItem> {
    let everyone: Vec<_> = (0..people).collect();
    let mut casts: Vec<_> = everyone.chunks(size).map(<[u32]>::to_vec).collect();
    casts.extend((0..decoys).map(|_| some_of(people, size, rng)));
    casts.iter().map(|cast| item(cast, 0, 1, rng.below(100) as i128)).collect()
}

#[test]
fn pairs_are_matched_perfectly_with_no_effort_at_all() {
    for seed in 0..20 {
        let rng = &mut Rng::new(seed);
        let items = planted(100, 2, 150, rng);
        assert_eq!(pack(&items, &[usize::MAX], 0, rng).chosen.len(), 50, "seed {seed}");
        assert_eq!(pack(&items, &[48], 0, rng).chosen.len(), 48, "seed {seed}");
    }
}

#[test]
fn large_packings_come_close_to_a_planted_best() {
    for seed in 0..3 {
        let rng = &mut Rng::new(seed);
        let items = planted(900, 3, 700, rng);
        let packed = pack(&items, &[usize::MAX], 1_000_000, rng);
        let scenes = value_of(&items, &[usize::MAX], &packed).weight / PackValue::GRAIN;
        assert!(scenes >= 297, "seed {seed}: {scenes} of 300");
    }
}

#[test]
fn a_dozen_people_are_packed_exactly_however_many_casts_they_have() {
    for seed in 0..40 {
        let rng = &mut Rng::new(seed);
        let mut items = Vec::new();
        for owner in 0..3 {
            let (size, weight, tie_breaks) = (1 + rng.below(4), 1 + rng.below(4) as i128, *rng.pick(&[1, 20]));
            let casts = *rng.pick(&[5, 40, 400]);
            items.extend(
                (0..casts).map(|_| item(&some_of(13, size, rng), owner, weight, rng.below(tie_breaks) as i128)),
            );
        }
        // For each set of people, the best that they can be worth.
        let masks: Vec<usize> = items.iter().map(|item| item.needs.iter().map(|need| 1 << need).sum()).collect();
        let mut best = vec![PackValue::default(); 1 << 13];
        for people in 1..best.len() {
            let first = people & people.wrapping_neg();
            let with_first = items.iter().zip(&masks).filter(|(_, mask)| *mask & first != 0 && *mask & !people == 0);
            best[people] = with_first
                .map(|(item, mask)| item.value + best[people & !mask])
                .fold(best[people ^ first], PackValue::max);
        }
        let limits = [usize::MAX; 3];
        let packed = pack(&items, &limits, crate::tests::JOINT_BUDGET, rng);
        assert!(packed.exact, "seed {seed}");
        assert_eq!(value_of(&items, &limits, &packed), best[best.len() - 1], "seed {seed}");
    }
}

#[test]
fn a_few_scenes_are_packed_exactly_however_many_casts_they_have() {
    for seed in 0..10 {
        let rng = &mut Rng::new(seed);
        // Each cast has one of three hosts and two of forty guests, so three scenes can run at most.
        let cast = |_| {
            let mut needs = some_of(40, 2, rng);
            needs.push(40 + rng.below(3) as u32);
            item(&needs, 0, 1, rng.below(1000) as i128)
        };
        let items: Vec<_> = (0..1500).map(cast).collect();
        // The other two scenes take four guests, so the best choice is among casts near the top of each host's.
        let top = |host| {
            let mut casts: Vec<_> = items.iter().filter(|item| item.needs[2] == host).collect();
            casts.sort_by_key(|item| std::cmp::Reverse(item.value));
            casts.truncate(15);
            casts
        };
        let (first, second, third) = (top(40), top(41), top(42));
        let pairs = first.iter().flat_map(|&a| second.iter().map(move |&b| (a, b)));
        let choices = pairs.flat_map(|(a, b)| third.iter().map(move |&c| [a, b, c]));
        let best =
            choices.filter(|choice| allowed(choice, &[])).map(|choice| choice.iter().map(|i| i.value).sum()).max();
        let packed = pack(&items, &[usize::MAX], 100_000, rng);
        assert!(packed.exact, "seed {seed}");
        assert_eq!(Some(value_of(&items, &[usize::MAX], &packed)), best, "seed {seed}");
    }
}

#[test]
fn exact_search_equals_the_table_of_subsets() {
    for seed in 0..200 {
        let rng = &mut Rng::new(seed);
        let limits = [1 + rng.below(2), 1 + rng.below(4), usize::MAX];
        let hubs = 1 + rng.below(3);
        let cast = |_| {
            let mut needs = some_of(10, rng.below(4), rng);
            needs.extend((rng.below(3) > 0).then(|| 10 + rng.below(hubs) as u32));
            needs.extend(needs.is_empty().then_some(13));
            item(&needs, rng.below(3), 1 + rng.below(3) as i128, rng.below(9) as i128 - 4)
        };
        let mut items: Vec<_> = (0..150).map(cast).collect();
        items.sort_by_key(|item| std::cmp::Reverse(item.value));
        let (all, rooms) = (Vec::from_iter(0..items.len()), limits.map(|limit| (limit < usize::MAX).then_some(limit)));
        let (mut searched, mut tabled) = (Packing::new(items.clone(), &rooms), Packing::new(items.clone(), &rooms));
        subsets::solve(&mut tabled, &all, u64::MAX).unwrap();
        assert!(exact::improve(&mut searched, &all, u64::MAX), "seed {seed}");
        assert_eq!(searched.total, tabled.total, "seed {seed}");
        assert_eq!(
            value_of(&items, &limits, &pack(&items, &limits, crate::tests::JOINT_BUDGET, rng)),
            tabled.total,
            "seed {seed}"
        );
    }
}
