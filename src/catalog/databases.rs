//! Database clients, and the frameworks' tools that manage a database.

use super::{Handler, Language, Notation, Program, Role::*, program::entry};

const fn client(
    names: &'static str,
    options: &'static str,
    operands: &'static [super::Role],
) -> Program {
    entry(names, options, operands).by(Handler::Sql)
}

pub const PROGRAMS: &[Program] = &[
    client(
        "psql pgcli usql",
        "-c|--command=sql -f|--file=sqlfile -d|--dbname= -h|--host= -p|--port= -U|--username= \
         -v|--set|--variable= -o|--output=replace -L|--log-file=write -P|--pset= \
         -F|--field-separator= -R|--record-separator= -l|--list:dry -V|--version:dry --help:dry",
        &[],
    )
    .abbreviating(),
    entry("dropdb createdb", "-h|--host= -p|--port= -U|--username= --maintenance-db= --help", &[]),
    entry(
        "pg_dump pg_restore",
        "-h|--host= -p|--port= -U|--username= -d|--dbname= -c|--clean -l|--list -f|--file= --help",
        &[],
    ),
    entry(
        "mysql mariadb mycli mysqlsh",
        "-e|--execute=sql --init-command=sql -D|--database= -h|--host= -P|--port= -u|--user= \
         -p|--password? -S|--socket= -V|--version:dry --help:dry",
        &[],
    )
    .by(Handler::MySql),
    entry(
        "mysqladmin mariadb-admin mysqldump",
        "-h|--host= -P|--port= -u|--user= -p|--password? -S|--socket= -f|--force",
        &[],
    ),
    client(
        "sqlite3 sqlite duckdb litecli",
        "-cmd|-c|-s=sql -init|-f=sqlfile -separator= -newline= -nullvalue= -version:dry",
        &[Plain, Sql],
    )
    .single_dash(),
    client(
        "clickhouse-client clickhouse-local",
        "-q|--query=sql --queries-file=sqlfile -h|--host= -u|--user= -d|--database= --port= \
         --password=",
        &[],
    ),
    entry("clickhouse", "", &[]).with(&[client(
        "client local",
        "-q|--query=sql --queries-file=sqlfile -h|--host= -u|--user= -d|--database=",
        &[],
    )]),
    entry("sqlite-utils", "", &[Plain, Sql]).by(Handler::Sql).with(&[client(
        "query",
        "",
        &[Plain, Sql],
    )]),
    client("sqlcmd", "-Q|-q|--query=sql -i=sqlfile -o=write -S= -U= -P= -d|--database=", &[])
        .with(&[client("query", "", &[Sql])]),
    client(
        "cqlsh trino presto beeline spark-sql",
        "-e|--execute=sql -f|--file=sqlfile -u= -p= -k=",
        &[],
    ),
    client("snowsql", "-q|--query=sql -f|--filename=sqlfile -c|--connection= -a= -u= -d=", &[]),
    entry("cockroach", "--url= --host= -d|--database= -u|--user=", &[]).with(&[client(
        "sql",
        "-e|--execute=sql -f|--file=sqlfile",
        &[],
    )]),
    entry("turso", "", &[]).with(&[entry("db", "", &[]).with(&[client(
        "shell",
        "",
        &[Plain, Sql],
    )])]),
    entry("bq", "--project_id= --location= --format=", &[]).with(&[client("query", "", &[Sql])]),
    entry(
        "mongo mongosh",
        "--eval=code -u|--username= -p|--password= --host= --port= -f|--file=",
        &[],
    )
    .by(Handler::Interpreter(Notation::Script(Language::JavaScript))),
    entry(
        "redis-cli valkey-cli",
        "-h= -p= -a= -n= -u= -s= --user= --pass= --pattern= -t= -r= -i= \
        --cacert= --cert= --key= --sni= --tls --raw --scan",
        &[],
    )
    .by(Handler::Redis),
    entry("prisma", "--schema= --config= -f|--force -n|--name= -h|--help", &[])
        .packaged()
        .with(&[entry("db", "", &[]).with(&[client("execute", "--file=sqlfile --url=", &[])])]),
    entry("supabase", "--workdir= --db-url= --project-ref= --profile= -o|--output= -h|--help", &[])
        .packaged()
        .with(&[entry("db", "", &[]).with(&[client("query", "-f|--file=sqlfile", &[Sql])])]),
    entry(
        "drizzle-kit sequelize sequelize-cli typeorm knex dbmate mikro-orm",
        "--config= --env|-e= --url|-u= -d|--dataSource= --knexfile= -h|--help",
        &[],
    )
    .packaged(),
    entry("rails rake", "-e|--environment= -f|--rakefile= -T|--tasks|--help", &[]).with(&[
        client("dbconsole|db", "", &[]),
        entry("runner|r", "", &[Code, Plain])
            .by(Handler::Interpreter(Notation::Script(Language::Ruby))),
    ]),
    entry(
        "manage.py django-admin django",
        "--settings= --database= --pythonpath= -v|--verbosity= -h|--help",
        &[],
    )
    .with(&[
        client("dbshell", "", &[]),
        entry("shell", "-c|--command=code", &[])
            .by(Handler::Interpreter(Notation::Script(Language::Python))),
    ]),
    entry("artisan", "--env= --database= --path= -h|--help", &[]),
    entry(
        "alembic diesel sqlx flyway liquibase",
        "-c|--config= -x= -D|--database-url= -h|--help",
        &[],
    ),
];
