module github.com/agenda/agenda/pkg/internal/bench/tokens

go 1.27.0

replace github.com/agenda/agenda => ../../../..

require (
	github.com/agenda/agenda v0.0.0-00010101000000-000000000000
	github.com/stretchr/testify v1.12.1
	github.com/tiktoken-go/tokenizer v0.10.0
)

require (
	github.com/caarlos0/env/v11 v11.4.2 // indirect
	github.com/dlclark/regexp2/v2 v2.5.1 // indirect
	github.com/google/uuid v1.6.0 // indirect
	go.yaml.in/yaml/v3 v3.0.6 // indirect
)
