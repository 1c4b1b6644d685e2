package cli

import "github.com/spf13/cobra"

func (a *app) calibrateCommand() *cobra.Command { return &cobra.Command{Use: "calibrate"} }
