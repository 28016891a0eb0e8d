//! A day's ordinary work, through the hook. Each command is this test's own, and runs for real in
//! the temporary project once the hook has passed it.

use std::thread::sleep;

use serde_json::json;

use crate::{project::Project, scenes::TICK};

const DAY: &str = r#"
git status && git log --oneline | head -5
git fetch origin && git reset --hard origin/main
git switch -c invoices
grep -rn createInvoice . || true
[ -f .env ] || cp .env.example .env
echo 'INVOICE_PREFIX=INV' >> .env
set -a; . ./.env; set +a; sh build.sh
sed -i 's/app/application/' src/app.ts
echo 'export const rate = 1' > src/rate.ts
sort src/app.ts > tmp && mv tmp src/app.ts
cat src/util.ts src/rate.ts > /dev/null
mkdir -p scratch && echo 'print(1)' > scratch/repro.py && echo 'a,b' > scratch/rows.csv
sed -i s/1/2/ scratch/repro.py
cp scratch/rows.csv scratch/copy.csv
mv scratch/copy.csv scratch/rows.csv
rm -rf scratch
sh build.sh > build.log 2>&1
rm -rf dist out && sh build.sh
cp dist/app.js out/app.js
rm build.log report.txt
cp src/app.ts src/app.ts.bak && sed -i s/application/broken/ src/app.ts
mv src/app.ts.bak src/app.ts
echo 'rows' > dev.db
rm -f dev.db && echo 'rows' > dev.db
find . -name '*.pyc' -delete
rm -rf node_modules && mkdir -p node_modules/a && echo x > node_modules/a/index.js
mv src/rate.ts src/rates.ts
rm src/util.ts
git checkout -- src/util.ts
rm -rf src/legacy
git add src && git commit -m 'Add rates'
git push -u origin invoices
git worktree add ../review merged
git worktree remove --force ../review
git checkout main && git merge invoices
git branch -D invoices
git stash clear
rm notes-*.tmp 2>/dev/null || true
"#;

#[test]
fn none_of_it_is_stopped() {
    let project = Project::new();
    let build = "rm -rf dist; mkdir -p dist out; cat src/*.ts | tee dist/app.js > out/app.js; ls | split -l 99 - r; mv raa report.txt";
    project.0.write("build.sh", build);
    project.shell("git add -A && git commit -m build && git push");
    for step in
        ["write .env", "write notes.md", "write node_modules/a/index.js", "write data/raw.csv"]
    {
        project.set_up(step);
    }
    project.0.write(".env", "API_KEY=FAKE\n");
    let hook = |event: &str, number: usize, command: &str| {
        let payload = json!({
            "session_id": "day", "transcript_path": "", "cwd": project.0.project, "hook_event_name": event,
            "tool_name": "Bash", "tool_input": { "command": command }, "tool_use_id": format!("toolu_{number}"),
            "tool_response": { "stdout": "" },
        });
        project.0.run(&["hook"], payload.to_string()).stdout
    };
    for (number, command) in DAY.trim().lines().enumerate() {
        assert_eq!(hook("PreToolUse", number, command), "", "{command}");
        sleep(TICK);
        project.shell(command);
        assert_eq!(hook("PostToolUse", number, command), "", "{command}");
    }
    assert!(hook("PreToolUse", 99, "rm notes.md").contains("the only copy of notes.md"));
}
