//! PowerShell's cmdlets: their aliases and parameters, and what sort of thing each does.

use Does::*;
use OnFiles::*;

pub(crate) struct Cmdlet {
    /// Its name and then its aliases, a space apart.
    names: &'static str,
    /// A space apart, each with its aliases after `|`. One that starts with `*` is also taken by its
    /// position, and one that ends with `=` takes a value. Of two that a short form fits, the first wins.
    pub parameters: &'static str,
    pub does: Does,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Does {
    Files(OnFiles),
    /// Gives the files in a folder.
    List,
    /// Gives the files that it names.
    Find,
    Processes,
    Kill,
    /// Puts its arguments out.
    Print,
    /// Shows them, whatever takes its output.
    Show,
    Request,
    Sql,
    Evaluate,
    /// Runs a block, perhaps on another machine.
    Invoke,
    Start,
    Each,
    Where,
    /// Gives some of its input, in any order or form.
    Pass,
    /// Gives something made of its input.
    Convert,
    /// Gives nothing that shows its input.
    Hide,
    SetLocation,
    PushLocation,
    PopLocation,
    GetLocation,
    TestPath,
    JoinPath,
    SplitPath,
    Temporary,
    /// Gives a program by its name.
    Program,
    NewObject,
    SetVariable,
    SetAlias,
    /// Only its name, parameters and blocks are seen.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OnFiles {
    Remove,
    Copy,
    Move,
    Rename,
    New,
    Read,
    Search,
    Write,
    Append,
    Tee,
    Clear,
    Pack,
    Unpack,
}

/// What most cmdlets take.
const COMMON: &str = "Force WhatIf|wi Confirm|cf Verbose|vb Debug|db PassThru ErrorAction|ea= \
    WarningAction|wa= InformationAction|infa= ProgressAction|proga= ErrorVariable|ev= \
    WarningVariable|wv= OutVariable|ov= OutBuffer|ob= PipelineVariable|pv= Credential=";
/// What those with a `Path` take.
const OF_PATHS: &str = "LiteralPath|PSPath|LP= Filter= Include= Exclude= Encoding= Stream=";

const fn cmdlet(names: &'static str, parameters: &'static str, does: Does) -> Cmdlet {
    Cmdlet { names, parameters, does }
}

pub(super) const CMDLETS: &[Cmdlet] = &[
    cmdlet("Remove-Item ri rm rmdir del erase rd", "*Path Recurse", Files(Remove)),
    cmdlet("Copy-Item cpi cp copy", "*Path *Destination Recurse Container", Files(Copy)),
    cmdlet("Move-Item mi mv move", "*Path *Destination", Files(Move)),
    cmdlet("Rename-Item rni ren", "*Path *NewName", Files(Rename)),
    cmdlet("New-Item ni", "*Path ItemType|Type= Name= Value|Target=", Files(New)),
    cmdlet("mkdir md", "*Path Name=", Files(New)),
    cmdlet(
        "Get-Content gc cat type",
        "*Path Raw TotalCount|First|Head= Tail|Last= ReadCount= Delimiter= Wait AsByteStream",
        Files(Read),
    ),
    cmdlet("Import-Csv ipcsv", "*Path *Delimiter Header=", Files(Read)),
    cmdlet("Import-Clixml", "*Path", Files(Read)),
    cmdlet("Format-Hex fhx", "*Path Count= Offset=", Files(Search)),
    cmdlet(
        "Select-String sls",
        "*Pattern *Path SimpleMatch CaseSensitive Quiet List NotMatch AllMatches Context= Raw NoEmphasis",
        Files(Search),
    ),
    cmdlet("Set-Content sc", "*Path *Value NoNewline AsByteStream", Files(Write)),
    cmdlet("Set-Item si", "*Path *Value", Files(Write)),
    cmdlet("Add-Content ac", "*Path *Value NoNewline", Files(Append)),
    cmdlet(
        "Out-File",
        "*Path|FilePath *Encoding Value|InputObject= Append NoClobber NoNewline Width=",
        Files(Write),
    ),
    cmdlet(
        "Export-Csv epcsv",
        "*Path *Delimiter Value|InputObject= Append NoClobber NoTypeInformation",
        Files(Write),
    ),
    cmdlet("Export-Clixml", "*Path Value|InputObject= Depth= NoClobber", Files(Write)),
    cmdlet("Tee-Object tee", "*Path|FilePath Variable= Value|InputObject= Append", Files(Tee)),
    cmdlet("Clear-Content clc", "*Path", Files(Clear)),
    cmdlet("Compress-Archive", "*Path *DestinationPath CompressionLevel= Update", Files(Pack)),
    cmdlet("Expand-Archive", "*Path *DestinationPath", Files(Unpack)),
    cmdlet(
        "Get-ChildItem gci ls dir",
        "*Path *Filter Recurse|s Depth= File|af Directory|ad Hidden Name Attributes=",
        List,
    ),
    cmdlet("Get-Item gi", "*Path", Find),
    cmdlet("Resolve-Path rvpa", "*Path Relative", Find),
    cmdlet("Convert-Path cvpa", "*Path", Find),
    cmdlet("Test-Path", "*Path PathType= IsValid", TestPath),
    cmdlet("Join-Path", "*Path *ChildPath Resolve", JoinPath),
    cmdlet("Split-Path", "*Path Parent Leaf LeafBase Extension Qualifier NoQualifier", SplitPath),
    cmdlet("Set-Location sl cd chdir", "*Path", SetLocation),
    cmdlet("Push-Location pushd", "*Path StackName=", PushLocation),
    cmdlet("Pop-Location popd", "StackName=", PopLocation),
    cmdlet("Get-Location gl pwd", "Stack", GetLocation),
    cmdlet("New-TemporaryFile", "Force", Temporary),
    cmdlet("Get-Command gcm", "*Name CommandType= Module= All", Program),
    cmdlet("Get-Process gps ps", "*Name|ProcessName Id|PID= IncludeUserName", Processes),
    cmdlet("Get-CimInstance gcim", "*ClassName Filter= Query= Property= Namespace=", Processes),
    cmdlet("Get-WmiObject gwmi", "*ClassName|Class Filter= Query= Property= Namespace=", Processes),
    cmdlet("Stop-Process spps kill", "*Id|InputObject Name|ProcessName=", Kill),
    cmdlet("Invoke-CimMethod icim", "*MethodName|Name InputObject= Arguments=", Each),
    cmdlet("Write-Output echo write", "*InputObject NoEnumerate", Print),
    cmdlet(
        "Write-Host",
        "*InputObject|Object ForegroundColor= BackgroundColor= NoNewline Separator=",
        Show,
    ),
    cmdlet("Write-Warning", "*InputObject|Message", Show),
    cmdlet("Write-Error", "*InputObject|Message Category=", Show),
    cmdlet("Out-Host oh", "*InputObject Paging", Show),
    cmdlet("Invoke-WebRequest iwr curl wget", REQUEST, Request),
    cmdlet("Invoke-RestMethod irm", REQUEST, Request),
    cmdlet(
        "Invoke-Sqlcmd",
        "*Query InputFile= ServerInstance= Database= ConnectionString= Username= Password= TrustServerCertificate",
        Sql,
    ),
    cmdlet("Invoke-Expression iex", "*Command", Evaluate),
    cmdlet(
        "Invoke-Command icm",
        "*ScriptBlock ComputerName|cn= Session= HostName= VMName= ArgumentList|Args=",
        Invoke,
    ),
    cmdlet("Start-Job sajb", "*ScriptBlock Name= ArgumentList|Args=", Invoke),
    cmdlet(
        "Start-Process saps start",
        "*FilePath *ArgumentList|Args WorkingDirectory= Wait NoNewWindow|nnw WindowStyle= Verb= \
         RedirectStandardOutput|rso= RedirectStandardError|rse= RedirectStandardInput|rsi=",
        Start,
    ),
    cmdlet(
        "ForEach-Object % foreach",
        "*Process Begin= End= Parallel= MemberName= ThrottleLimit=",
        Each,
    ),
    cmdlet("Where-Object ? where", "*FilterScript", Where),
    cmdlet(
        "Select-Object select",
        "*Property ExpandProperty= First= Last= Skip= SkipLast= Index= Unique InputObject=",
        Pass,
    ),
    cmdlet("Sort-Object sort", "*Property Descending Unique", Pass),
    cmdlet("Out-String", "Stream Width= InputObject=", Pass),
    cmdlet("Format-Table ft", "*Property AutoSize Wrap", Convert),
    cmdlet("Format-List fl", "*Property", Convert),
    cmdlet("Group-Object group", "*Property", Convert),
    cmdlet("ConvertFrom-Json", "*InputObject Depth= AsHashtable", Convert),
    cmdlet("ConvertTo-Json", "*InputObject Depth= Compress", Convert),
    cmdlet("ConvertFrom-StringData", "*InputObject|StringData", Convert),
    cmdlet("Measure-Object measure", "*Property Sum Line Word Character", Hide),
    cmdlet("Out-Null", "InputObject=", Hide),
    cmdlet("New-Object", "*TypeName|ComObject *ArgumentList|Args Property=", NewObject),
    cmdlet("Set-Variable sv set", "*Name *Value Scope=", SetVariable),
    cmdlet("New-Variable nv", "*Name *Value Scope=", SetVariable),
    cmdlet("Set-Alias sal", "*Name *Value Scope=", SetAlias),
    cmdlet("New-Alias nal", "*Name *Value Scope=", SetAlias),
    cmdlet("Set-ItemProperty sp", "*Path *Name *Value Type=", Unknown),
    cmdlet("Remove-ItemProperty rp", "*Path *Name", Unknown),
    cmdlet("Set-ExecutionPolicy", "*ExecutionPolicy *Scope", Unknown),
    cmdlet("Stop-Service spsv", "*Name", Unknown),
];

const REQUEST: &str = "*Uri Method= OutFile= Body= InFile= Headers= ContentType= CustomMethod= \
    TimeoutSec= UserAgent= Token= Authentication= WebSession= UseBasicParsing|useb SkipCertificateCheck";

/// The cmdlet that has this name or alias.
pub(crate) fn find(name: &str) -> Option<&'static Cmdlet> {
    CMDLETS.iter().find(|cmdlet| cmdlet.names.split(' ').any(|it| it.eq_ignore_ascii_case(name)))
}

/// Whether `text` has the full name of a cmdlet that is listed here.
pub(crate) fn is_named_in(text: &str) -> bool {
    let mut words = text.split(|c: char| !c.is_alphabetic() && c != '-');
    words.any(|word| word.trim_start_matches('-').contains('-') && find(word).is_some())
}

/// Whether `name`, in lower case, is a verb and a noun, and not a program such as `docker-compose`.
pub(crate) fn is_cmdlet_name(name: &str) -> bool {
    const VERBS: &str = "add clear compare connect convert convertfrom convertto copy disable disconnect \
        dismount enable export find format get grant import initialize install invoke measure mount move \
        new optimize out publish read receive register remove rename repair reset resize resolve restart \
        restore resume revoke save select send set show start stop suspend test unblock uninstall \
        unpublish unregister update wait write";
    name.split_once('-').is_some_and(|(verb, noun)| {
        VERBS.split_ascii_whitespace().any(|it| it == verb)
            && noun.chars().all(char::is_alphanumeric)
    })
}

impl Cmdlet {
    pub const UNKNOWN: Self = cmdlet("", "", Unknown);

    pub fn name(&self) -> &'static str {
        self.names.split(' ').next().unwrap_or_default()
    }

    /// The full name of the parameter that `spelt` is, or is short for, and whether it takes a value.
    pub fn parameter(&self, spelt: &str) -> Option<(&'static str, bool)> {
        let of_paths = if self.parameters.contains("*Path") { OF_PATHS } else { "" };
        let specs = || {
            [self.parameters, COMMON, of_paths].into_iter().flat_map(str::split_ascii_whitespace)
        };
        let names = |spec: &'static str| spec.trim_matches(['*', '=']).split('|');
        let starts =
            |name: &str| name.get(..spelt.len()).is_some_and(|it| it.eq_ignore_ascii_case(spelt));
        let exact = specs().find(|spec| names(spec).any(|name| name.eq_ignore_ascii_case(spelt)));
        // Without a cmdlet's own list, a letter or two may as well start one of those.
        let is_telling = !self.parameters.is_empty() || spelt.len() > 2;
        let spec = exact.or_else(|| specs().find(|spec| is_telling && names(spec).any(starts)))?;
        Some((names(spec).next()?, spec.starts_with('*') || spec.ends_with('=')))
    }

    /// The parameters that are taken by their position, in order.
    pub fn positions(&self) -> impl Iterator<Item = &'static str> {
        self.parameters.split(' ').filter_map(|spec| spec.strip_prefix('*')?.split('|').next())
    }

    /// Whether files that are piped to it take the first position.
    pub fn takes_piped_paths(&self) -> bool {
        matches!(self.does, Files(Copy | Move | Rename | Pack | Unpack) | JoinPath)
    }
}

/// Whether no static method of a .NET type touches a file, a process or the network.
pub(crate) fn is_pure_type(name: &str) -> bool {
    const TYPES: &str = "math string regex convert datetime datetimeoffset timespan guid uri char int long \
        double decimal int32 int64 bool array enum object psobject pscustomobject hashtable version random \
        bitconverter console environment io.path io.memorystream io.stringreader diagnostics.stopwatch \
        net.webclient net.http.httpclient net.dns net.webutility web.httputility threading.thread \
        management.automation.language.parser management.automation.pscredential timezoneinfo";
    const SPACES: [&str; 5] = ["text.", "collections.", "globalization.", "security.", "linq."];
    TYPES.split_ascii_whitespace().any(|it| it == name)
        || SPACES.iter().any(|it| name.starts_with(it))
}

/// Whether the usual objects' method of this name touches none.
pub(crate) fn is_pure_method(name: &str) -> bool {
    const STARTS: &str = "to get is contains index lastindex trim pad add startswith endswith substring split \
        replace insert match equals compare append sort reverse join format parse tryparse tryget subtract \
        peek copyto group normalize computehash dispose close flush read write waitfor next push pop enqueue dequeue \
        where select find";
    STARTS.split_ascii_whitespace().any(|start| name.starts_with(start))
        || matches!(name, "remove" | "clear" | "clone" | "stop" | "restart")
}
