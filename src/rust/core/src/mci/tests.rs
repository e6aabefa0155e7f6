use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;

const PLAIN: &str = "# cline: (mclheader\n(mclheader\nmcltype matrix\ndimensions 3x3\n)\n\
    (mclmatrix\nbegin\n2 0:0.5\n 1 $\n0 1:2$ # note\n1 $\n)\n";
const WITH_IDS: &str = "(mclheader mcltype matrix dimensions 3x3 ) (mcldoms 5 10 20 $ ) \
    (mclmatrix begin 20 5:0.5 10 $ 5 10:2 10:2 20:0 $ )";
const MOST_NODES: usize = 1000;

fn read_text(text: &[u8]) -> Result<NativeMatrix> {
    read(text, MOST_NODES, &Control::default())
}

#[test]
fn records_are_the_arcs_that_leave_a_node() {
    let arcs =
        SparseMatrix { starts: vec![0, 1, 3, 3], rows: vec![2, 0, 2], values: vec![0.5, 2.0, 1.0] };
    assert_eq!(read_text(PLAIN.as_bytes()).unwrap().arcs, arcs);
    let with_ids = read_text(WITH_IDS.as_bytes()).unwrap();
    assert_eq!((with_ids.arcs, with_ids.sources.ids), (arcs, Some(vec![5, 10, 20])));
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    for text in [PLAIN.trim_end(), WITH_IDS] {
        assert!((0..text.len()).all(|end| read_text(&text.as_bytes()[..end]).is_err()));
    }
}

fn mutate(text: &mut Vec<u8>, random: &mut ChaCha8Rng) {
    const WORDS: [&str; 16] = [
        "$",
        ")",
        "(",
        ":",
        "#",
        "\n",
        "x",
        "-1",
        "99",
        "999999999",
        "18446744073709551616",
        "nan",
        "1e999",
        " (mclrows ",
        " (mclheader ",
        " dimensions 0x2000000000 ",
    ];
    let start = random.random_range(0..=text.len());
    let end = text.len().min(start + random.random_range(0..4));
    let replacement = match random.random_range(0..4) {
        0 => Vec::new(),
        1 => vec![random.random()],
        2 => text[random.random_range(0..=start)..start].to_vec(),
        _ => WORDS.choose(random).unwrap().as_bytes().to_vec(),
    };
    text.splice(start..end, replacement);
}

#[test]
fn a_mutated_file_gives_a_sound_matrix_or_a_reason() {
    let random = &mut ChaCha8Rng::seed_from_u64(1);
    let mut accepted = 0;
    for _ in 0..200_000 {
        let mut text = [PLAIN, WITH_IDS].choose(random).unwrap().as_bytes().to_vec();
        (0..random.random_range(1..5)).for_each(|_| mutate(&mut text, random));
        let NativeMatrix { sources, targets, arcs } = match read_text(&text) {
            Ok(matrix) => matrix,
            Err(error) => {
                assert!(matches!(error, Error::Invalid(_)));
                continue;
            }
        };
        accepted += 1;
        assert!(sources.len.max(targets.len) <= MOST_NODES && arcs.rows.len() <= text.len());
        assert_eq!(arcs.starts.len(), targets.len + 1);
        assert!(arcs.values.iter().all(|value| value.is_finite()));
        assert!(arcs.rows.iter().all(|&row| (row as usize) < sources.len));
        for span in arcs.starts.windows(2) {
            assert!(arcs.rows[span[0] as usize..span[1] as usize].is_sorted_by(|a, b| a < b));
        }
    }
    assert!(accepted > 5000);
}
