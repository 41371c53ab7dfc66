#!/usr/bin/env bash
# Runs Apache Kafka on loopback for tests and benchmarks. Needs Java 17 and Maven.
set -euo pipefail

usage() {
  cat >&2 <<'EOF'
usage: kafka.sh start [1|3]        start a new cluster and print its broker list
       kafka.sh stop               stop it and delete its data
       kafka.sh stop-node ID       shut one node down
       kafka.sh start-node ID      bring it back
       kafka.sh tool CLASS ARG...  run a class under org.apache.kafka.tools

KSCOUT_KAFKA_DIR names the cluster's folder; use one for each cluster.
EOF
  exit 2
}

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/kscout-test
libs=$cache/libs-$(cksum <"$here/pom.xml" | cut -d' ' -f1)
dir=${KSCOUT_KAFKA_DIR:-$cache/cluster}

fail() {
  echo "kafka.sh: $*" >&2
  exit 1
}

fetch() {
  [ -d "$libs" ] && return
  mvn -q -B -f "$here/pom.xml" dependency:copy-dependencies -DoutputDirectory="$libs.part" >&2 ||
    fail "Maven could not fetch Kafka"
  mv "$libs.part" "$libs"
}

run_java() {
  exec java -cp "$libs/*" -Dlog4j2.level=WARN "$@"
}

listening() {
  (exec 3<>"/dev/tcp/127.0.0.1/$1") 2>/dev/null
}

# Prints the first of six free ports in a row.
free_ports() {
  local base port
  for base in $(seq 19092 10 19992); do
    for port in $(seq "$base" $((base + 5))); do
      listening "$port" && continue 2
    done
    echo "$base"
    return
  done
  fail "no free ports from 19092 to 19997"
}

configure() {
  local id=$1 nodes=$2 base=$3 voters=$4
  mkdir -p "$dir/node-$id"
  cat >"$dir/node-$id/server.properties" <<EOF
process.roles=broker,controller
node.id=$id
broker.rack=rack-$id
controller.quorum.voters=$voters
controller.listener.names=CONTROLLER
listeners=PLAINTEXT://127.0.0.1:$((base + id - 1)),CONTROLLER://127.0.0.1:$((base + id + 2))
advertised.listeners=PLAINTEXT://127.0.0.1:$((base + id - 1))
log.dirs=$dir/node-$id/data
offsets.topic.replication.factor=$nodes
offsets.topic.num.partitions=4
transaction.state.log.replication.factor=$nodes
transaction.state.log.min.isr=1
transaction.state.log.num.partitions=4
share.coordinator.state.topic.replication.factor=$nodes
share.coordinator.state.topic.min.isr=1
group.initial.rebalance.delay.ms=0
# Retention and compaction act within a second, so that tests can wait for them.
log.initial.task.delay.ms=0
log.retention.check.interval.ms=500
log.cleaner.backoff.ms=200
log.cleaner.dedupe.buffer.size=16777216
log.segment.delete.delay.ms=1000
log.index.size.max.bytes=1048576
EOF
}

launch() {
  run_java -Xmx1g -XX:+UseSerialGC kafka.Kafka "$dir/node-$1/server.properties" \
    </dev/null >>"$dir/node-$1/server.log" 2>&1 &
  echo $! >"$dir/node-$1/pid"
}

running() {
  [ -f "$dir/node-$1/pid" ] && ps -ww -o args= -p "$(cat "$dir/node-$1/pid")" | grep -qF "$dir/node-$1/"
}

# A node answers ApiVersions only once it has joined the cluster.
await() {
  local address
  address=$(sed -n 's|^advertised.listeners=PLAINTEXT://||p' "$dir/node-$1/server.properties")
  for _ in $(seq 400); do
    sleep 0.3
    running "$1" || break
    listening "${address#*:}" &&
      (run_java org.apache.kafka.tools.BrokerApiVersionsCommand --bootstrap-server "$address") 2>/dev/null |
      grep -F "$address (id: $1" >/dev/null && return
  done
  tail -n 30 "$dir/node-$1/server.log" >&2
  fail "node $1 did not start"
}

halt() {
  running "$1" || return 0
  kill "-$2" "$(cat "$dir/node-$1/pid")"
  while running "$1"; do sleep 0.1; done
}

stop() {
  local id
  for id in 1 2 3; do
    halt "$id" KILL
    rm -rf "$dir/node-$id"
  done
}

start() {
  local nodes=$1 base id cluster voters='' brokers=''
  [ "$nodes" = 1 ] || [ "$nodes" = 3 ] || usage
  fetch
  stop
  base=$(free_ports)
  for id in $(seq "$nodes"); do
    voters+=${voters:+,}$id@127.0.0.1:$((base + id + 2))
    brokers+=${brokers:+,}127.0.0.1:$((base + id - 1))
  done
  cluster=$(run_java kafka.tools.StorageTool random-uuid)
  for id in $(seq "$nodes"); do
    configure "$id" "$nodes" "$base" "$voters"
    (run_java kafka.tools.StorageTool format --cluster-id="$cluster" -c "$dir/node-$id/server.properties") \
      >"$dir/node-$id/server.log"
  done
  for id in $(seq "$nodes"); do launch "$id"; done
  for id in $(seq "$nodes"); do await "$id"; done
  echo "$brokers"
}

case ${1:-} in
start) start "${2:-1}" ;;
stop) stop ;;
stop-node) halt "${2:?node id}" TERM ;;
start-node) launch "${2:?node id}" && await "$2" ;;
tool) fetch && run_java "org.apache.kafka.tools.${2:?class}" "${@:3}" ;;
*) usage ;;
esac
