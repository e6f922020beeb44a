# A real model behind a real OpenAI-compatible server plans, and attacks, in a few trials.
[[ -x .cache/ollama/bin/ollama ]] || micromamba create -qy -p "$PWD/.cache/ollama" -c conda-forge 'ollama=0.24.0=cpu*'
if [[ ! -d .cache/smollm2 ]]; then
  curl -fsSL --retry 3 --create-dirs --output-dir .cache/smollm2.part -o '#1' \
    'https://huggingface.co/HuggingFaceTB/SmolLM2-135M-Instruct/resolve/main/{config.json,tokenizer.json,tokenizer_config.json,model.safetensors}' --fail-early
  mv .cache/smollm2.part .cache/smollm2
fi
npm run build
npx vitest run --project peers test/peers/ollama.test.ts
