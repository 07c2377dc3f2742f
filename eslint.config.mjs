import js from '@eslint/js';

export default [
  js.configs.recommended,
  {
    rules: {
      // The type checker knows which names exist.
      'no-undef': 'off',
      'no-unused-vars': ['error', { argsIgnorePattern: '^_' }],
      curly: 'error',
      eqeqeq: 'error',
      'no-var': 'error',
      'prefer-const': 'error',
      'max-len': ['error', 120],
      // Users' text must stay text.
      'no-restricted-properties': [
        'error', { property: 'innerHTML' }, { property: 'outerHTML' }, { property: 'insertAdjacentHTML' }],
    },
  },
  // The minifier of Emscripten 3.1.6, which only an optimised build runs, knows no later syntax.
  { files: ['web/imports/*.js'], languageOptions: { ecmaVersion: 2019 } },
];
