package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"kscout/config"
	"kscout/kafka/demo"
)

func newDemo(global *globalFlags) *cobra.Command {
	var read readFlags
	var serve bool
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Open the explorer on an embedded cluster with live traffic",
		Example: `  kscout demo
  kscout demo -t orders
  kscout demo --serve`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !serve && !isTerminal(global.streams.Out) {
				return errors.New("the explorer needs a terminal; to run the demo cluster alone, pass --serve")
			}
			cluster, err := demo.Start(cmd.Context())
			if err != nil {
				return fmt.Errorf("cannot start the demo: %w", err)
			}
			defer cluster.Close()
			if serve {
				brokers := strings.Join(cluster.Brokers(), ",")
				if _, err := fmt.Fprintln(global.streams.Out, brokers); err != nil {
					return err
				}
				fmt.Fprintf(global.streams.Err, "%% try kscout -b %s in another terminal; ctrl+c stops the cluster\n", brokers)
				<-cmd.Context().Done()
				return nil
			}
			session, err := global.connectTo(func(*config.Config) (config.Context, error) {
				return config.Context{Name: "demo", Brokers: cluster.Brokers(), Color: "green"}, nil
			})
			if err != nil {
				return err
			}
			defer session.client.Close()
			return explore(cmd.Context(), session, &read)
		},
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().BoolVar(&serve, "serve", false, "run the cluster on loopback with no UI, and print its broker list")
	read.register(cmd.Flags())
	return cmd
}
