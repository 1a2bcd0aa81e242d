//! The bill as nested boxes, each with the area of its cost: kinds, then folders, then names.

use std::collections::BTreeMap;

use maud::{Markup, html};

use crate::analysis::Work;
use crate::report::sources::{self, KindCost};
use crate::report::words;
use crate::usage::{SourceKind, Usd};

/// Width over height. The page draws it wider than this on a desk and narrower on a phone.
const ASPECT: f64 = 1.1;
/// Boxes with less than this share of the bill are too small to read, and are drawn as one.
const MIN_SHARE: f64 = 0.004;

struct Node {
    name: String,
    /// The name in full, for a tooltip.
    title: String,
    kind: SourceKind,
    usd: Usd,
    children: Vec<Node>,
}

/// Fractions of the box that holds it.
#[derive(Debug, Clone, Copy)]
struct Area {
    left: f64,
    top: f64,
    width: f64,
    height: f64,
}

const WHOLE: Area = Area {
    left: 0.0,
    top: 0.0,
    width: 1.0,
    height: 1.0,
};

pub fn treemap(work: &Work) -> Markup {
    let smallest = Usd::from_dollars(MIN_SHARE * work.usd().dollars());
    let kinds = sources::by_kind(work);
    let nodes = Vec::from_iter(kinds.iter().map(|kind| kind_node(kind, smallest)));
    html! { div.treemap { (boxes(&nodes, ASPECT, work.usd())) } }
}

/// The style sheet has a colour by the name of each kind.
pub fn colour(kind: SourceKind) -> String {
    format!("var(--{})", kind.id())
}

fn kind_node(cost: &KindCost, smallest: Usd) -> Node {
    let node = |name: &str, title: &str, usd, children| Node {
        name: name.to_owned(),
        title: title.to_owned(),
        kind: cost.kind,
        usd,
        children,
    };
    // A list whose small boxes have become one. It is empty if that one would be all.
    let with_rest = |mut nodes: Vec<Node>, usd: Usd| {
        nodes.retain(|node| node.usd >= smallest);
        nodes.sort_by_key(|node| -node.usd);
        let rest = usd - nodes.iter().map(|node| node.usd).sum();
        if rest > Usd::ZERO && !nodes.is_empty() {
            nodes.push(node("others", "others", rest, Vec::new()));
        }
        nodes
    };
    let mut folders: BTreeMap<&str, Vec<Node>> = BTreeMap::new();
    for &(id, usd) in cost.sources.iter().filter(|(id, _)| id.is_named()) {
        let in_folder = id
            .name
            .rsplit_once('/')
            .filter(|_| id.kind == SourceKind::File);
        let (folder, name) = in_folder.unwrap_or(("", &id.name));
        let leaf = node(name, &id.name, usd, Vec::new());
        folders.entry(folder).or_default().push(leaf);
    }
    let mut children = folders.remove("").unwrap_or_default();
    for (folder, mut files) in folders {
        let usd = files.iter().map(|file| file.usd).sum();
        let second_last_slash = folder.rmatch_indices('/').nth(1);
        let name = format!(
            "{}/",
            &folder[second_last_slash.map_or(0, |(at, _)| at + 1)..]
        );
        children.push(match files.len() {
            1 => files.remove(0),
            _ => node(&name, folder, usd, with_rest(files, usd)),
        });
    }
    let title = cost.kind.title();
    node(title, title, cost.usd, with_rest(children, cost.usd))
}

fn boxes(nodes: &[Node], aspect: f64, bill: Usd) -> Markup {
    let weights = Vec::from_iter(nodes.iter().map(|node| node.usd.dollars()));
    let mut areas = Vec::new();
    divide(&weights, WHOLE, aspect, &mut areas);
    html! {
        @for (node, area) in nodes.iter().zip(areas) {
            @let [left, top, width, height] =
                [area.left, area.top, area.width, area.height].map(|part| 100.0 * part);
            @let place = format!("left:{left:.2}%;top:{top:.2}%;width:{width:.2}%;height:{height:.2}%");
            div.group[!node.children.is_empty()]
                style={ (place) ";--kind:" (colour(node.kind)) }
                title={ (node.title) ": " (node.usd) ", " (words::percent(node.usd, bill)) } {
                span { (node.name) " " b { (node.usd) } }
                @if !node.children.is_empty() {
                    div.inner { (boxes(&node.children, aspect * width / height, bill)) }
                }
            }
        }
    }
}

/// Cuts `area` across its longer side into two parts of nearly equal weight, and each part again.
fn divide(weights: &[f64], area: Area, aspect: f64, areas: &mut Vec<Area>) {
    if weights.len() <= 1 {
        return areas.extend(weights.first().map(|_| area));
    }
    let total: f64 = weights.iter().sum();
    let share_before = |cut: usize| weights[..cut].iter().sum::<f64>() / total;
    let imbalance = |cut: &usize| (share_before(*cut) - 0.5).abs();
    let cuts = 1..weights.len();
    let cut = (cuts.min_by(|a, b| imbalance(a).total_cmp(&imbalance(b)))).unwrap_or(1);
    let mut first = area;
    let mut second = area;
    if area.width * aspect > area.height {
        first.width *= share_before(cut);
        second.left += first.width;
        second.width -= first.width;
    } else {
        first.height *= share_before(cut);
        second.top += first.height;
        second.height -= first.height;
    }
    divide(&weights[..cut], first, aspect, areas);
    divide(&weights[cut..], second, aspect, areas);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn each_box_has_the_area_of_its_weight(weights in prop::collection::vec(0.1..9.0, 1..20)) {
            let mut areas = Vec::new();
            divide(&weights, WHOLE, ASPECT, &mut areas);
            prop_assert_eq!(areas.len(), weights.len());
            for (area, weight) in areas.iter().zip(&weights) {
                let share = weight / weights.iter().sum::<f64>();
                prop_assert!((area.width * area.height - share).abs() < 1e-9);
                prop_assert!((area.left + area.width).max(area.top + area.height) < 1.0 + 1e-9);
            }
        }
    }
}
