//! Cargo does not know that `sqlx::migrate!` reads these folders.

fn main() {
    println!("cargo:rerun-if-changed=sqlite");
    println!("cargo:rerun-if-changed=postgres");
}
