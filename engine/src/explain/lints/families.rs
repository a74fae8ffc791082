//! Every instance family. A catalog has one region's, and a pool may well list another's.

const IN_SNAPSHOTS: &str = "\
    c1 c3 c4 c5 c5a c5ad c5d c5n c6a c6g c6gd c6gn c6i c6id c6in c7a c7g c7gd c7gn c7i c7i-flex c8a c8g c8gb \
    c8gd c8gn c8i c8i-flex c8ib c8id c8in c8ine c9g c9gd d2 d3 d3en dl2q f2 g4dn g5 g5g g6 g6e g6f g7 g7e \
    gr6 gr6f h1 hpc6a hpc6id hpc7a hpc7g hpc8a i2 i3 i3en i4g i4i i7i i7ie i8g i8ge i9g i9ge im4gn inf1 inf2 \
    is4gen m1 m2 m3 m4 m5 m5a m5ad m5d m5dn m5n m5zn m6a m6g m6gd m6i m6id m6idn m6in m7a m7g m7gd m7i \
    m7i-flex m8a m8azn m8g m8gb m8gd m8gn m8i m8i-flex m8ib m8id m8idb m8idn m8in m8ine m9g m9gd p3dn p4d \
    p4de p5 p5e p5en p6-b200 p6-b300 p7-rubin r3 r4 r5 r5a r5ad r5b r5d r5dn r5n r6a r6g r6gd r6i r6id r6idn \
    r6in r7a r7g r7gd r7i r7iz r8a r8g r8gb r8gd r8gn r8i r8i-flex r8ib r8id r8idb r8idn r8in r9g r9gd t1 t2 \
    t3 t3a t4g t8i t9g trn1 trn1n trn2 trn2u trn3 u-3tb1 u-6tb1 u7i-12tb u7i-6tb u7i-8tb u7in-16tb u7in-24tb \
    u7in-32tb vt1 x1 x1e x2gd x2idn x2iedn x2iezn x8aedz x8g x8i x9g x9gd z1d";
/// Retired, or sold where the snapshots' source does not look.
const OTHERS: &str = "\
    a1 cc1 cc2 cg1 cr1 dl1 f1 g2 g3 g3s g4ad hi1 hs1 mac1 mac2 mac2-m1ultra mac2-m2 mac2-m2pro p2 p3 \
    p6e-gb200 u-12tb1 u-18tb1 u-24tb1 u-9tb1 u7inh-32tb";

pub fn all() -> impl Iterator<Item = &'static str> {
    IN_SNAPSHOTS.split(' ').chain(OTHERS.split(' '))
}

#[cfg(test)]
mod tests {
    use crate::Catalog;

    #[test]
    fn every_snapshots_families_are_listed() {
        let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../catalog-snapshots")).unwrap();
        let regions =
            files.map(|it| it.unwrap().path()).filter(|it| it.extension().is_some_and(|it| it == "txt"));
        let catalogs: Vec<Catalog> =
            regions.filter_map(|it| Catalog::parse(&std::fs::read_to_string(it).unwrap()).ok()).collect();
        assert!(catalogs.len() > 30);
        for info in catalogs.iter().flat_map(|it| &it.types) {
            assert!(super::all().any(|it| info.name.starts_with(&format!("{it}."))), "{}", info.name);
        }
    }
}
