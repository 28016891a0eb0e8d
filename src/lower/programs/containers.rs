//! `docker run`: what is done under a mount is also done to the folder or volume behind it.

use compact_str::format_compact;

use super::network;
use crate::{
    catalog::{self, Role},
    lower::sink::{Arg, Outcome, Run, Sink},
    path,
    text::{Text, UNKNOWN},
};

const VOLUMES: &str = "/var/lib/docker/volumes";

struct Mount {
    outside: Text,
    inside: Text,
}

#[inline(never)]
pub fn container(sink: &mut Sink<'_>, run: &Run<'_>) -> Outcome {
    let first = sink.effects().actions.len();
    let words: Vec<_> = entry_point(sink, run).into_iter().chain(run.rest.to_vec()).collect();
    let ran = network::away(sink, run, |sink| sink.run_words(&words, run));

    let mounts: Vec<_> = run.values(Role::Mount).filter_map(|spec| mount(&spec.text)).collect();
    let actions = sink.effects().actions.iter().skip(first);
    let touched: Vec<_> = actions
        .filter(|action| action.kind.has_path() && action.implied.is_none())
        .map(|action| (action.kind, action.subject.clone(), action.recursive))
        .collect();
    for (kind, inner, is_recursive) in touched {
        if !sink.spend(mounts.len()) {
            break;
        }
        for Mount { outside, inside } in &mounts {
            let holds_mount = is_recursive && path::below(&inner, inside).is_some();
            if let Some(rest) = path::below(inside, &inner).or(holds_mount.then_some("")) {
                let outer = format_compact!("{outside}{rest}");
                let outer = Arg::new(outer, run.invocation.range.clone());
                sink.file(&outer, run.access(kind).recursive(is_recursive));
            }
        }
    }
    ran
}

/// The program that takes the words after the image, as in `docker run hashicorp/terraform plan`.
fn entry_point(sink: &Sink<'_>, run: &Run<'_>) -> Option<Arg> {
    let image = run.operands.first()?;
    if let Some(program) = sink.flag_value(run, "--entrypoint") {
        return (!program.is_empty()).then(|| image.with(program));
    }
    let name = path::file_name(&image.text).split([':', '@']).next()?;
    let is_command = catalog::program(path::file_name(&run.rest.first()?.text)).is_some();
    let is_tool = catalog::program(name).is_some_and(|program| program.notation().is_none());
    (is_tool && !is_command).then(|| image.with(name))
}

/// Reads `SOURCE:TARGET`, `type=bind,source=SOURCE,target=TARGET`, or the name of a container
/// whose volumes are borrowed. `None` for a mount that is empty at the start.
fn mount(spec: &str) -> Option<Mount> {
    let field = |keys: &[&str]| {
        let mut fields = spec.split(',').filter_map(|field| field.split_once('='));
        fields.find(|(key, _)| keys.contains(key)).map(|(_, value)| value)
    };
    let (source, target) = match (field(&["target", "destination", "dst"]), spec.split_once(':')) {
        (Some(target), _) => (field(&["source", "src"])?, target),
        (None, Some((source, rest))) if rest.starts_with('/') => (source, rest.split(':').next()?),
        _ if spec.starts_with('/') => return None,
        _ => (spec, "/"),
    };
    let is_folder = source.starts_with(['/', '.', UNKNOWN]);
    let outside = if is_folder { source.into() } else { format_compact!("{VOLUMES}/{source}") };
    Some(Mount { outside, inside: path::resolve("/", target) })
}
