//! Tells the tests whether there are sample files, so that those that need them show as ignored.

fn main() {
    println!("cargo::rerun-if-env-changed=MULTIPLANE_SAMPLES");
    println!("cargo::rustc-check-cfg=cfg(samples)");
    if std::env::var_os("MULTIPLANE_SAMPLES").is_some() {
        println!("cargo::rustc-cfg=samples");
    }
}
