#!/usr/bin/env bash
# Puts questions to a real llama.cpp server. The model is tiny: this proves the protocol, not quality.
set -euo pipefail
# shellcheck source=.ci/tools.sh
source "$(dirname "$0")/../tools.sh"

need_conda llama 'llama.cpp=9222=cpu*'
model=$TOOLS/smollm2-360m-instruct.gguf
if [[ ! -f $model ]]; then
  need_python gguf gguf==0.17.1 huggingface_hub==0.36.0 safetensors==0.6.2
  "$TOOLS/gguf/bin/python" "$ROOT/.ci/checks/smollm_to_gguf.py" HuggingFaceTB/SmolLM2-360M-Instruct "$model.new"
  mv "$model.new" "$model"
fi
python3 "$ROOT/.ci/checks/llama_cpp_check.py" "$TOOLS/llama/bin/llama-server" "$model"
