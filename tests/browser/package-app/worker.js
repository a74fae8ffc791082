import "dryfit/worker";
