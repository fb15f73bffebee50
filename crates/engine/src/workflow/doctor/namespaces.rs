//! The usual reasons why a machine forbids user namespaces, and the way out of each.

use std::path::Path;

/// Each is a setting under /proc/sys, the value that forbids, and a value that permits.
const SETTINGS: [(&str, &str, &str); 3] = [
    ("user/max_user_namespaces", "0", "15000"),
    ("kernel/unprivileged_userns_clone", "0", "1"),
    ("kernel/apparmor_restrict_unprivileged_userns", "1", "0"),
];

const CONTAINER_MARKS: [&str; 2] = [".dockerenv", "run/.containerenv"];

const IN_A_CONTAINER: &str = "a container's default seccomp and AppArmor profiles and its masked /proc forbid user \
    namespaces: start it with `--security-opt seccomp=unconfined --security-opt apparmor=unconfined \
    --security-opt systempaths=unconfined`";

/// One line for each obstacle that the system at `root` shows.
pub(super) fn fix(root: &Path) -> Option<String> {
    let forbids = |(setting, forbidding, _): &&(&str, &str, &str)| {
        std::fs::read_to_string(root.join("proc/sys").join(setting)).is_ok_and(|value| value.trim() == *forbidding)
    };
    let settings = SETTINGS.iter().filter(forbids).map(|(setting, forbidding, permitting)| {
        let setting = setting.replace('/', ".");
        format!("{setting} is {forbidding}, which forbids user namespaces: `sudo sysctl -w {setting}={permitting}`")
    });
    let container = CONTAINER_MARKS.iter().any(|mark| root.join(mark).exists()).then(|| IN_A_CONTAINER.to_owned());
    settings.chain(container).reduce(|fixes, fix| format!("{fixes}\n{fix}"))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn each_obstacle_has_its_fix_and_a_permitting_setting_has_none() {
        for (file, content, advice) in [
            ("proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1\n", Some("unprivileged_userns=0")),
            ("proc/sys/kernel/apparmor_restrict_unprivileged_userns", "0\n", None),
            ("proc/sys/user/max_user_namespaces", "0\n", Some("user.max_user_namespaces=15000")),
            (".dockerenv", "", Some("seccomp=unconfined")),
        ] {
            let root = tempfile::tempdir().unwrap();
            let path = root.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
            match advice {
                Some(advice) => assert!(fix(root.path()).unwrap().contains(advice)),
                None => assert_eq!(fix(root.path()), None),
            }
        }
    }
}
