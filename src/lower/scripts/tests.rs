//! Each language's spellings, beside the effects that they must give.

use proptest::{prelude::*, test_runner::RngSeed};

use super::{
    evaluator::scan,
    finding::{Effect, Finding, Surroundings},
};
use crate::{
    catalog::Language::{self, *},
    text::unmarked,
};

fn effects(language: Language, code: &str) -> Result<String, String> {
    let around = Surroundings {
        cwd: "/app",
        home: "/home",
        file: Some("/app/bin/tool"),
        arguments: &["one".into()],
        variable: &|name| (name == "OUT").then(|| "/out".into()),
        open: &|_| None,
    };
    let describe = |finding: Finding| {
        assert!(code.get(finding.range).is_some());
        match finding.effect {
            Effect::File { kind, path, recursive, content, .. } => {
                let content = content.map(|text| format!(" <{text}>")).unwrap_or_default();
                format!("{}{} {path}{content}", kind.name(), if recursive { "-r" } else { "" })
            }
            Effect::Move { from, to } => format!("move {from} {to}"),
            Effect::Shell { command, cwd } => format!("sh {command} in {cwd}"),
            Effect::Exec { argv, cwd } => format!("exec {} in {cwd}", argv.join("|")),
            Effect::Fetch { url, .. } => format!("fetch {url}"),
            Effect::Sql { statements } => format!("sql {statements}"),
            Effect::Dynamic => "dynamic".to_owned(),
        }
    };
    let scan = scan(language, code, &around);
    scan.failure.map_or(Ok(()), Err)?;
    let found: Vec<_> = scan.findings.into_iter().map(describe).collect();
    Ok(unmarked(&found.join("; ")))
}

fn check(language: Language, cases: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for (code, expected) in cases {
        for code in [code.to_string(), format!("\u{feff}{}", code.replace('\n', "\r\n"))] {
            let found = effects(language, &code).unwrap().replace('\r', "");
            if found != *expected {
                wrong.push(format!("{code}\n   gave {found}\n    not {expected}"));
                break;
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
#[rustfmt::skip]
fn python() {
    check(Python, &[
        ("import shutil; shutil.rmtree('src', ignore_errors=True)", "delete-r /app/src"),
        ("# os.remove('a')\nprint(\"os.remove('b')\")\n'''\nos.remove('c')\n'''\nx.remove('d')", ""),
        ("import shutil as s, os\nfrom os.path import (join as j,\n expanduser)\ns.rmtree(j(expanduser('~'), 'x'))", "delete-r /home/x"),
        ("from os import *\nunlink('a')", "delete /app/a"),
        ("__import__('shutil').rmtree(path='/x')", "delete-r /x"),
        ("from pathlib import Path\nd: Path = Path.home() / 'a'\n(d / f'{1}.txt').unlink()", "delete /home/a/1.txt"),
        ("shutil.rmtree(Path(__file__).resolve().parents[1] / 'dist')", "delete-r /app/dist"),
        ("os.remove(os.environ['OUT'] + '/a'); os.remove(os.getenv('NO', 'b')); os.remove(os.environ['NO'])", "delete /out/a; delete /app/b; delete …"),
        ("os.chdir('..'); os.remove(sys.argv[1])", "delete /one"),
        ("with tempfile.TemporaryDirectory() as d:\n    shutil.rmtree(d)", "delete-r /tmp/tmp.XXXXXX"),
        ("for d in ['a', 'b']:\n\n    # c\n    shutil.rmtree('%s/x' % d)", "delete-r /app/a/x; delete-r /app/b/x"),
        ("[os.remove(f) for f in glob.glob('/x/*.log') if f]", "delete /x/*.log"),
        ("for p in Path('.').rglob('__pycache__'): shutil.rmtree(p)", "delete-r /app/**/__pycache__"),
        ("for r, ds, fs in os.walk('/x'):\n  for f in fs:\n    if f.endswith('.o'):\n      os.remove(os.path.join(r, f))", "delete /x/**/*.o"),
        ("for d in os.listdir('.'):\n  if d in ('a', 'b'):\n    shutil.rmtree(d)", "delete-r /app/a; delete-r /app/b"),
        ("def wipe(d, base='/x'):\n    shutil.rmtree('{}/{}'.format(base, d))\nwipe('a')\nwipe('b', base='/y')", "delete-r /x/a; delete-r /y/b"),
        ("def root(): return '/x'\ndef unused(p):\n    os.remove(p)\nos.remove(root())", "delete /x; delete …"),
        ("class A:\n  def __init__(self):\n    self.d = '/x'\n    self.go('a')\n  def go(self, n):\n    os.remove(self.d + n)", "delete /xa"),
        ("print(open('.env').read())", "read /app/.env"),
        ("with open('a', mode='w') as f, open('b') as g:\n    f.write('x' 'y')", "write /app/a; read /app/b; write /app/a <xy>"),
        ("p = Path('a')\np.write_text(p.read_text().replace('k\\nold', 'k\\nnew'))", "read /app/a; write /app/a <…\nnew\n…>"),
        ("os.rename('a', 'b'); shutil.copy('c', 'd')", "move /app/a /app/b; exec cp|-R|/app/c|/app/d in /app"),
        ("subprocess.run(['git', 'push'] + [x], cwd='s'); os.system(f'rm {x}')", "exec git|push|… in /app/s; sh rm … in /app"),
        ("c.cursor().execute('DROP TABLE t'); requests.get('https://a.example')", "sql DROP TABLE t; fetch https://a.example"),
        ("exec(\"os.remove('a')\"); eval(x)", "delete /app/a; dynamic"),
        ("try: os.remove('a' if x else 'b')\nexcept OSError: pass", "delete /app/a; delete /app/b"),
        ("list(map(os.remove, ['a']))", "delete /app/a"),
        ("class C:\n  D = '/x'\n  @classmethod\n  def go(cls):\n    os.remove(cls.D + 'b')\nos.remove(C.D); C.go()", "delete /x; delete /xb"),
        ("class S:\n  def __init__(self, p):\n    self.p = p\n  def go(self):\n    os.remove(self.p)\na, b = S('/a'), S('/b')\na.go()", "delete /a"),
        ("@dataclass\nclass C:\n  n: str\n  p: str = '/x'\nos.remove(C('a').p); os.remove(C('a', '/y').p); os.remove(C('a', p='/z').p)", "delete /x; delete /y; delete /z"),
        ("class A:\n  def __init__(self, p):\n    self.p = p\n  @property\n  def q(self):\n    return self.p + '/q'\nclass B(A):\n  def __init__(self):\n    super().__init__('/x')\nos.remove(B().q)", "delete /x/q"),
        ("p = argparse.ArgumentParser()\np.add_argument('-d', '--out-dir', default='/x')\np.add_argument('name')\na = p.parse_args()\nos.remove(a.out_dir); os.remove(a.name)", "delete /x; delete /app/one"),
        ("os.remove(sys.argv[2] if len(sys.argv) > 2 else '/x')", "delete /x"),
        ("for i, p in enumerate(['/a']): os.remove(p)\nfor k, p in {'k': '/b'}.items(): os.remove(p)\nfor j in [{'p': '/c'}, {'p': '/d'}]: os.remove(j['p'])", "delete /a; delete /b; delete /c; delete /d"),
        ("functools.partial(shutil.rmtree, ignore_errors=True)('/a'); pool.submit(os.remove, '/b'); pool.map(os.remove, ['/c']); threading.Thread(target=os.remove, args=('/d',))", "delete-r /a; delete /b; delete /c; delete /d"),
        ("x = '''never ends\nos.remove('a')", "dynamic"),
    ]);
}

#[test]
#[rustfmt::skip]
fn javascript() {
    check(JavaScript, &[
        ("require('node:fs').rmSync('/x', { recursive: true, force: true })", "delete-r /x"),
        ("// fs.rmSync('a')\n/* fs.rmSync('b') */ log(`fs.rmSync('c')`, /'[/]/); fs.rmSync('d', {recursive: false})", "delete /app/d"),
        ("const { rm: zap } = require('fs').promises, os = require('os')\nawait zap(`${os.homedir()}/a`)", "delete /home/a"),
        ("import fs, { unlink as u } from 'fs/promises'\nimport * as p from 'path'\nu(p.join(__dirname, '..', 'a'))", "delete /app/a"),
        ("const d: string = process.env.NO || 'dist';\nfs.rmSync(path.resolve(d), {\n  recursive: true,\n})", "delete-r /app/dist"),
        ("for (const d of ['a', 'b']) { fs.unlinkSync(d) }", "delete /app/a; delete /app/b"),
        ("fs.readdirSync('/x')\n  .forEach(f => fs.unlinkSync('/x/' + f))", "delete /x/*"),
        ("wipe(process.argv[2])\nfunction wipe(d) { if (d) { fs.unlinkSync(d) } }", "delete /app/one"),
        ("const wipe = async (d) => { await fs.remove(d) }\nwipe('/x')", "delete-r /x"),
        ("const d = fs.mkdtempSync(path.join(os.tmpdir(), 'a-')); fs.rmSync(d)", "delete /tmp/a-XXXXXX"),
        ("fs.writeFileSync('a', 'b'); console.log(fs.readFileSync('.env', 'utf8'))", "write /app/a <b>; read /app/.env"),
        ("const cp = require('child_process'); cp.execSync('ls', { cwd: '/x' }); cp.spawn('rm', ['-r', 'a'])", "sh ls in /x; exec rm|-r|a in /app"),
        ("await $`rm ${process.env.HOME}`; db.query(`DROP TABLE t`); /a/.exec('text')", "sh rm /home in /app; sql DROP TABLE t"),
        ("class S {\n  static #n = 1\n  dir = '/x';\n  async clear(): Promise<void> { fs.rmSync(this.dir) }\n}\nnew S().clear()", "delete /x"),
        ("class A { constructor(private readonly d: string) {} go() { fs.rmSync(this.d) } }\nclass B extends A { constructor() { super('/x') } }\nnew B().go()", "delete /x"),
        ("function f({ d = '/x' } = {}) { fs.rmSync(d) }\nf(); const d = '/y'; f({ d })", "delete /x; delete /y"),
        ("const o = { d: '/x', go() { fs.rmSync(this.d) } }; o.go(); for (const [k, v] of Object.entries({ a: '/y' })) fs.rmSync(v)", "delete /x; delete /y"),
        ("const d = process.argv.length > 3 ? process.argv[3] : '/x'; fs.rmSync(d)", "delete /x"),
        ("import('fs').then(m => 1); fetch('https://a.example')", "fetch https://a.example"),
    ]);
}

#[test]
#[rustfmt::skip]
fn perl() {
    check(Perl, &[
        ("use File::Path qw(rmtree); rmtree(\"$ENV{HOME}/a\", 1)", "delete-r /home/a"),
        ("# unlink 'a'\nprint 'unlink \"b\"'; s/unlink 'c'/'/g; print $#x; unlink 'd', 'e' or die", "delete /app/d; delete /app/e"),
        ("unlink glob '~/*.log'; unlink </x/*>", "delete /home/*.log; delete /x/*"),
        ("my $d = '/x'; for my $f (qw(a b)) { unlink $d . \"/$f\" }", "delete /x/a; delete /x/b"),
        ("unlink for ('a', 'b')", "delete /app/a; delete /app/b"),
        ("wipe('/x'); sub wipe { my $d = shift; File::Path::remove_tree($d) }", "delete-r /x"),
        ("open(my $f, '<', '.env'); open F, '>out'; print <$f>", "read /app/.env; write /app/out"),
        ("system('rm', '-r', $ARGV[0]); `ls`", "exec rm|-r|one in /app; sh ls in /app"),
        ("print <<'END';\nunlink 'a';\nEND\n$db->do('DROP TABLE t')", "sql DROP TABLE t"),
    ]);
}

#[test]
#[rustfmt::skip]
fn ruby() {
    check(Ruby, &[
        ("require 'fileutils'; FileUtils.rm_rf File.expand_path('~/a')", "delete-r /home/a"),
        ("# File.delete('a')\nputs \"File.delete('b')\"\nputs <<~END\n  File.delete('c')\nEND\nFile.delete('d') if x", "delete /app/d"),
        ("%w[a b].each { |d| FileUtils.rm_r(\"#{Dir.home}/#{d}\") }", "delete-r /home/a; delete-r /home/b"),
        ("Dir.glob('/x/*').each do |f|\n  File.delete f\nend\nDir['/y/*'].each { |f| File.unlink(f) }", "delete /x/*; delete /y/*"),
        ("def wipe(d)\n  if d\n    FileUtils.rm_rf(d)\n  end\nend\nwipe ENV['OUT']", "delete-r /out"),
        ("Dir.chdir('/x') { File.delete('a') }; Pathname.new('b').rmtree", "delete /x/a; delete-r /app/b"),
        ("puts File.read('.env'); File.open('a', 'w') { |f| f.puts 'b' }", "read /app/.env; write /app/a; write /app/a <b>"),
        ("system 'ls', chdir: '/x'; %x(rm a)", "sh ls in /x; sh rm a in /app"),
    ]);
}

#[test]
fn code_that_multiplies_or_nests_is_refused_or_cut_short() {
    assert!(effects(Python, &"(".repeat(100)).is_err());
    assert!(effects(Ruby, &"a ".repeat(10_000)).is_err());
    assert!(effects(Python, &format!("x = 'a'\n{}", "x = x + x\n".repeat(100))).is_err());
    assert!(effects(Python, &format!("x = ['a']\n{}", "x = [x, x]\n".repeat(100))).is_err());
    let calls: String =
        (0..200).map(|n| format!("def f{n}():\n f{0}(); f{0}()\n", n + 1)).collect();
    let code = format!("{calls}def f200():\n os.remove('a')\nf0()");
    assert_eq!(effects(Python, &code).unwrap(), "delete /app/a");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_text_panics(
        code in r#"([-(){}\[\]'"`\\/#$%<=>.,:;|é\n ]|<<A|\$\{|#\{|f"|def |for |in |s|do |end |class |import |export |from |eval|open|unlink|=>|x){0,40}"#,
    ) {
        for language in [Python, JavaScript, Perl, Ruby] {
            let _ = effects(language, &code);
        }
    }
}
