module github.com/sbridge/sbridge

go 1.26
