//! `policy fmt`: rewrites policies in the standard layout, or checks that they are in it.

use std::{
    io::{self, Read, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, ensure};
use toolpf::harness::Event;

use crate::{output, records, setup::Options};
use toolpf::internal::project::POLICY_FILE;

/// Put policies in the standard layout, keeping their comments
#[derive(clap::Args)]
#[command(after_help = "Examples:
  policy fmt
  policy fmt --check policy.pf rules/*.pf
  policy fmt - < policy.pf

Exits with 1 if a file does not parse or, with --check, would change.")]
pub struct Args {
    /// Policy files, or - to go from standard input to standard output [default: the project's
    /// policy.pf]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Change nothing; name the files that would change
    #[arg(long)]
    check: bool,
}

pub fn run(Args { mut files, check }: Args) -> anyhow::Result<ExitCode> {
    let project = Options::default().project();
    if files.is_empty() {
        files.push(project.join(POLICY_FILE));
    }
    let mut all_fine = true;
    for file in &files {
        let name = file.strip_prefix(&project).unwrap_or(file).to_string_lossy();
        all_fine &= format(file, &output::escaped(&name).to_string(), check)?;
    }
    Ok(ExitCode::from(u8::from(!all_fine)))
}

/// Whether the file is now in the standard layout.
fn format(file: &Path, name: &str, check: bool) -> anyhow::Result<bool> {
    let (mut out, mut errors) = (io::stdout().lock(), io::stderr().lock());
    let bytes = read(file).with_context(|| format!("cannot format {name}"))?;
    let text = match str::from_utf8(&bytes) {
        Ok(text) => text,
        Err(error) => {
            let line = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n').count();
            let cause = format!("line {line} has bytes of another encoding");
            writeln!(errors, "error[not-utf8]: `{name}` is not UTF-8: {cause}")?;
            writeln!(errors, " = help: save the file as UTF-8")?;
            return Ok(false);
        }
    };
    let tidy = match toolpf::format(name, text) {
        Ok(tidy) => tidy,
        Err(faults) => {
            writeln!(errors, "{}", faults.render(output::takes_colour(&errors)))?;
            return Ok(false);
        }
    };
    if file == Path::new("-") && !check {
        out.write_all(tidy.as_bytes())?;
    } else if tidy != text && check {
        let same = text.lines().zip(tidy.lines()).take_while(|(old, new)| old == new).count();
        writeln!(out, "{name}:{}: not in the standard layout; run `policy fmt {name}`", same + 1)?;
        return Ok(false);
    } else if tidy != text {
        replace(file, &tidy).with_context(|| format!("cannot write {name}"))?;
        writeln!(out, "formatted {name}")?;
    }
    Ok(true)
}

fn read(file: &Path) -> anyhow::Result<Vec<u8>> {
    // A policy may be as large as a payload.
    let (mut bytes, limit) = (Vec::new(), Event::MAX_BYTES);
    records::open(file)?.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= limit, "it passes the size limit of {} MB", limit >> 20);
    Ok(bytes)
}

/// In one step, since a hook may read the policy at any moment. A link stays a link.
fn replace(file: &Path, text: &str) -> anyhow::Result<()> {
    let file = file.canonicalize()?;
    let permissions = file.metadata()?.permissions();
    ensure!(!permissions.readonly(), "it is read-only");
    let mut fresh = tempfile::NamedTempFile::new_in(file.parent().context("it is in no folder")?)?;
    fresh.write_all(text.as_bytes())?;
    fresh.as_file().set_permissions(permissions)?;
    fresh.as_file().sync_all()?;
    fresh.persist(&file)?;
    Ok(())
}
