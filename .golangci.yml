version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - exhaustive
    - gocritic
    - intrange
    - misspell
    - nilerr
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    depguard:
      rules:
        kafka-draws-nothing:
          files: ["**/kafka/**"]
          deny:
            - pkg: charm.land
              desc: nothing under kafka imports a Charm library
            - pkg: github.com/charmbracelet
              desc: nothing under kafka imports a Charm library
            - pkg: kscout/tui
              desc: nothing under kafka knows the screen
        tui-speaks-no-protocol:
          files: ["**/tui/**"]
          deny:
            - pkg: github.com/twmb/franz-go
              desc: panes reach the cluster through the kafka packages
    exhaustive:
      default-signifies-exhaustive: true
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [kscout]
