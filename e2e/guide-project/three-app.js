import * as THREE from 'three';

export const renderer = new THREE.WebGLRenderer();
export const scene = new THREE.Scene().add(
  new THREE.Mesh(new THREE.TorusKnotGeometry(), new THREE.MeshNormalMaterial()),
);
export const camera = new THREE.PerspectiveCamera(50, 2, 0.5, 20);
camera.position.z = 5;
renderer.render(scene, camera);
