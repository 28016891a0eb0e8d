//! Containers, clusters and cloud providers.

use super::{Handler, Program, Role::*, Transfer, program::entry};

const EXEC: &str = "-e|--env=env -w|--workdir=folder -u|--user= -i|--interactive -t|--tty \
    -d|--detach -T|--no-TTY --privileged";
const RUN: &str = "-e|--env=env -w|--workdir=folder -u|--user= -v|--volume=mount --mount=mount \
    --volumes-from=mount -p|--publish= -l|--label= -m|--memory= -h|--hostname= -a|--attach= \
    -i|--interactive -t|--tty -d|--detach -P|--publish-all -q|--quiet --rm --init --privileged \
    --read-only --no-deps -T|--no-TTY --entrypoint= --build --service-ports --remove-orphans \
    --use-aliases --quiet-pull --name= --network= --platform= --env-file= --pull=";
const COMPOSE_OPTIONS: &str =
    "-f|--file= -p|--project-name= --compatibility --verbose --dry-run --help";

const REMOVE: Program = entry("rm|remove", "-f|--force -v|--volumes -s|--stop", &[]);
const INSIDE: Program = entry("exec", EXEC, &[Plain, Command]).by(Handler::Remote);
const START: Program = entry("run", RUN, &[Plain, Command]).by(Handler::Container);
const COPY: Program = entry("cp", "-a|--archive -q|--quiet -L|--follow-link", &[])
    .by(Handler::Transfer(Transfer::Sync));
const PRUNE: Program = entry("prune", "-a|--all -f|--force --volumes", &[]);

const COMPOSE: &[Program] = &[
    entry("down", "-v|--volumes|--volume -t|--timeout= --remove-orphans", &[]),
    entry(
        "up",
        "-d|--detach -V|--renew-anon-volumes --build --wait --force-recreate --remove-orphans",
        &[],
    ),
    entry("logs", "-f|--follow -n|--tail= -t|--timestamps", &[]),
    REMOVE,
    INSIDE,
    COPY,
    // A service's mounts are in a file that is not read.
    START.by(Handler::Remote),
];

pub const PROGRAMS: &[Program] = &[
    entry(
        "docker podman nerdctl",
        "-H|--host= -c|--context= -l|--log-level= -D|--debug --tls --tlsverify --remote --help",
        &[],
    )
    .greedy()
    .with(&[
        entry("compose", COMPOSE_OPTIONS, &[]).with(COMPOSE),
        entry("container", "", &[]).with(&[REMOVE, INSIDE, START, PRUNE, COPY]),
        entry("volume system image network builder", "", &[]).with(&[
            REMOVE,
            PRUNE,
            entry("ls|list", "-q|--quiet -f|--filter=", &[]),
        ]),
        entry("build", "-t|--tag= -f|--file= -q|--quiet --pull --push --load", &[]),
        COPY,
        REMOVE,
        INSIDE,
        START,
    ]),
    entry("docker-compose podman-compose", COMPOSE_OPTIONS, &[]).greedy().with(COMPOSE),
    entry(
        "kubectl oc",
        "-n|--namespace= -f|--filename= -l|--selector= -o|--output= -k|--kustomize= \
         -c|--container= -s|--server= -v= -A|--all-namespaces -R|--recursive -w|--watch -h|--help \
         --all --force --prune --context= --kubeconfig= --wait? --dry-run? --cascade? --now --ignore-not-found \
         --insecure-skip-tls-verify --match-server-version --warnings-as-errors",
        &[],
    )
    .greedy()
    .with(&[
        entry("exec rsh", "-i|--stdin -t|--tty -q|--quiet -f|--filename=target", &[Plain, Command]).by(Handler::Remote),
        entry("run debug", "-i|--stdin -t|--tty --rm --command --env=env", &[AfterDashes])
            .by(Handler::Remote),
        entry("logs", "-f|--follow -p|--previous", &[]),
        entry("cp", "", &[]).by(Handler::Transfer(Transfer::Sync)),
    ]),
    entry("sail", "", &[Command]).with(COMPOSE),
    entry("minikube microk8s k3s", "-p|--profile=", &[Command]),
    entry(
        "helm",
        "-n|--namespace= -f|--values= -h|--help --dry-run? --debug --wait --install --atomic \
         --keep-history",
        &[],
    )
    .greedy()
    .with(&[entry("uninstall|delete|del|un", "", &[])]),
    entry(
        "terraform tofu terragrunt",
        "-chdir= -var= -var-file= -target= -out=write -state= -replace= -parallelism= \
         -lock-timeout= -backend-config= -auto-approve|--auto-approve -destroy|--destroy \
         -help|--help|-h --terragrunt-working-dir|--working-dir=",
        &[],
    )
    .single_dash(),
    entry(
        "pulumi cdk aws-cdk sst serverless sls",
        "-s|--stack|--stage= -C|--cwd= -c|--context= --profile= -r|--region= -y|--yes -f|--force \
         -h|--help",
        &[],
    )
    .packaged(),
    entry(
        "aws awslocal awscli aws-cli",
        "--debug --version --cli-auto-prompt --recursive --force --delete --dryrun --dry-run \
         --quiet --follow --only-show-errors --human-readable --summarize --skip-final-snapshot \
         --with-decryption --follow-symlinks --profile= --region= --query= --output= --generate-cli-skeleton?",
        &[],
    )
    .greedy()
    .with(&[
        entry("rds-data redshift-data athena", "--sql|--query-string=sql", &[]).by(Handler::Sql),
        entry("s3", "", &[]).with(&[
            entry("cp", "--recursive:recursive --dryrun:dry", &[])
                .by(Handler::Transfer(Transfer::Sync)),
            entry("sync", "--dryrun:dry", &[]).by(Handler::Transfer(Transfer::Sync)).recursive(),
        ]),
    ]),
    entry(
        "gcloud",
        "-q|--quiet -h|--help -r|--recursive --async --force --all --log-http \
         --user-output-enabled --delete-unmatched-destination-objects --dry-run --project= \
         --format= --filter=",
        &[],
    )
    .greedy()
    .with(&[entry("sql", "", &[])
        .with(&[entry("connect", "-u|--user= -d|--database=", &[]).by(Handler::Sql)])]),
    entry("gsutil", "-o= -h= -u= -i=", &[]),
    entry(
        "az",
        "-g|--resource-group= -n|--name= -o|--output= -l|--location= -s= -y|--yes -h|--help \
         --debug --verbose --only-show-errors --force --all --query=",
        &[],
    )
    .greedy(),
    entry(
        "eksctl doctl hcloud",
        "-f|--config-file= -r|--region= -n|--name= -h|--help --force --wait",
        &[],
    )
    .greedy(),
    entry(
        "vercel vc",
        "-S|--scope= -t|--token= -A|--local-config= -Q|--global-config= -T|--team= -e|--env= \
         --cwd= -y|--yes -h|--help",
        &[],
    )
    .packaged()
    .with(&[entry("env", "", &[]).with(&[entry(
        "pull",
        "--environment= --git-branch=",
        &[Replace],
    )])]),
    entry("netlify firebase", "-s|--site= -P|--project= -d|--dir= -f|--force -h|--help", &[])
        .packaged(),
    entry("wrangler", "-e|--env= -c|--config= --name= -h|--help", &[]).packaged().with(&[entry(
        "d1",
        "",
        &[],
    )
    .with(&[entry("execute", "--command=sql --file=sqlfile", &[]).by(Handler::Sql)])]),
    entry("fly flyctl", "-a|--app= -c|--config= -o|--org= -r|--region= -y|--yes -h|--help", &[])
        .with(&[entry("ssh", "", &[])
            .with(&[entry("console", "-C|--command=line", &[]).by(Handler::Remote)])]),
    entry("heroku", "-a|--app= -r|--remote= --confirm= -h|--help", &[]).with(&[
        entry("run", "", &[Line]).by(Handler::Remote),
        entry("pg:psql|psql", "-c|--command=sql -f|--file=sqlfile", &[]).by(Handler::Sql),
    ]),
];
