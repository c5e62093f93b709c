//! A project whose `pulumi` is the script beside this file, and an editor that is a script.

use std::path::Path;

use super::{Place, ROOT, fixture};

/// A project whose stack `dev` holds `state`.
pub fn backend(state: &str) -> Place {
    let place = Place::empty();
    place.write("backend/dev.json", state);
    place.write("backend/url", "s3://user:swordfish@one");
    place.write("backend/preview", fixture("preview.json"));
    place.write("Pulumi.yaml", "name: shop\nruntime: go\n");
    std::fs::create_dir(place.path("bin")).unwrap();
    std::os::unix::fs::symlink(
        Path::new(ROOT).join("tests/common/pulumi.sh"),
        place.path("bin/pulumi"),
    )
    .unwrap();
    // No test may reach a real service.
    for tool in ["aws", "az", "gcloud", "psql"] {
        let script = Path::new(ROOT).join("tests/common/service.sh");
        std::os::unix::fs::symlink(script, place.path("bin").join(tool)).unwrap();
    }
    let path = format!("{}:/usr/bin:/bin", place.path("bin").display());
    let backend = place.path("backend");
    place.env("PATH", path).env("BACKEND", backend)
}

/// `script` is the user's editor, with the file as `$1`.
pub fn with_editor(place: Place, script: &str) -> Place {
    place.write("editor.sh", format!("PATH=/usr/bin:/bin\n{script}\n"));
    let editor = format!("/bin/sh {}", place.path("editor.sh").display());
    let scratch = place.path("");
    place.env("EDITOR", editor).env("TMPDIR", scratch)
}
