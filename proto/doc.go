// Package pb holds the Go code of the schemas in this folder.
package pb
