// Imports point only downwards, and folders in one row never import each other.
const rows = [
  ['cli', 'console'],
  ['service', 'missionpair'],
  ['frontends', 'drivers', 'simulator', 'authoring'],
  ['protocols', 'store', 'llm', 'drawing'],
  ['gate'],
  ['mission', 'safety', 'approval', 'audit'],
  ['signing', 'world'],
];

const layerRules = rows.flatMap((row, depth) =>
  row.map((folder) => ({
    name: `${folder}-imports-only-downwards`,
    severity: 'error',
    from: { path: `^src/${folder}/` },
    to: { path: '^src/', pathNot: `^src/(${[folder, ...rows.slice(depth + 1).flat()].join('|')})/` },
  })),
);

module.exports = {
  forbidden: [
    ...layerRules,
    {
      name: 'every-folder-has-a-row',
      severity: 'error',
      from: {},
      to: { path: '^src/[^/]+/', pathNot: `^src/(${rows.flat().join('|')})/` },
    },
  ],
  options: { tsPreCompilationDeps: true, includeOnly: '^src/' },
};
